// A copy of one whole buffer to another, as two slices of rows.
template <typename Copy = hipMemcpy3DParms>
Copy ordered_box(const Buffer& to, const Buffer& from) {
  constexpr size_t kWidth = OrderedWork::kWidth, kRows = OrderedWork::kRows / 2;
  Copy copy{};
  copy.srcPtr = make_hipPitchedPtr(from.data(), kWidth, kWidth, kRows);
  copy.dstPtr = make_hipPitchedPtr(to.data(), kWidth, kWidth, kRows);
  copy.extent = make_hipExtent(kWidth, kRows, 2);
  return copy;
}

// A copy of one whole device buffer to another.
inline hipMemcpy3DParms copy_of(const Buffer& to, const Buffer& from) {
  hipMemcpy3DParms copy{};
  copy.srcPtr = make_hipPitchedPtr(from.data(), from.size(), from.size(), 1);
  copy.dstPtr = make_hipPitchedPtr(to.data(), to.size(), to.size(), 1);
  copy.extent = make_hipExtent(from.size(), 1, 1);
  copy.kind = hipMemcpyDeviceToDevice;
  return copy;
}

// A driver-style copy of host bytes to a whole device buffer.
inline HIP_MEMCPY3D driver_copy_of(const Buffer& to, const Buffer& from) {
  const Box row{to.size(), 1};
  auto copy = driver_upload<HIP_MEMCPY3D>(to.data(), row, from.data(), row, to.size(), 1);
  copy.srcHeight = copy.dstHeight = copy.Depth = 1;
  return copy;
}

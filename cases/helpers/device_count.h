// Also the lowest ordinal that names no device.
inline int device_count() {
  int count = -1;
  REQUIRE(hipGetDeviceCount(&count));
  return count;
}

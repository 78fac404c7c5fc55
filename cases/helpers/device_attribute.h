inline int device_attribute(hipDeviceAttribute_t attribute) {
  int value = -1;
  REQUIRE(hipDeviceGetAttribute(&value, attribute, 0));
  return value;
}

inline hipDeviceProp_t properties_of(int device) {
  hipDeviceProp_t properties{};
  REQUIRE(hipGetDeviceProperties(&properties, device));
  return properties;
}

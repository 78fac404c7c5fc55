// All the multiprocessors of device 0.
inline hipDevResource partition_source() {
  hipDevResource whole{};
  REQUIRE(hipDeviceGetDevResource(driver_device(), &whole, hipDevResourceTypeSm));
  return whole;
}

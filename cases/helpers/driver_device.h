// Over CUDA, the calls that take a hipDevice_t need the driver started by hand.
inline hipDevice_t driver_device(int ordinal = 0) {
  hipDevice_t device = 0;
  REQUIRE(hipInit(0));
  REQUIRE(hipDeviceGet(&device, ordinal));
  return device;
}

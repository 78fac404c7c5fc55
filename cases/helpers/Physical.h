// The smallest block of physical device memory.
class Physical {
 public:
  explicit Physical(bool shareable = false) {
    const hipMemAllocationProp wanted = block_properties(shareable);
    REQUIRE(hipMemCreate(&handle, smallest_block(), &wanted, 0));
  }
  Physical(const Physical&) = delete;
  ~Physical() { CLEANUP(hipMemRelease(handle)); }

  hipMemGenericAllocationHandle_t handle{};
};

inline uint64_t graph_memory(hipGraphMemAttributeType which) {
  uint64_t bytes = UINT64_MAX;
  REQUIRE(hipDeviceGetGraphMemAttribute(0, which, &bytes));
  return bytes;
}

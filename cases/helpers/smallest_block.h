inline size_t smallest_block() {
  const hipMemAllocationProp wanted = block_properties();
  size_t size = 0;
  start_runtime();
  REQUIRE(hipMemGetAllocationGranularity(&size, &wanted, hipMemAllocationGranularityMinimum));
  return size;
}

inline hipMemAllocNodeParams allocation_of(size_t size) {
  hipMemAllocNodeParams allocation{};
  allocation.poolProps.allocType = hipMemAllocationTypePinned;
  allocation.poolProps.location = first_device();
  allocation.bytesize = size;
  return allocation;
}

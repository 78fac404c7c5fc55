inline const hipMemPoolProps* pool_on(int device) {
  static thread_local hipMemPoolProps wanted;
  wanted.allocType = hipMemAllocationTypePinned;
  wanted.location.type = hipMemLocationTypeDevice;
  wanted.location.id = device;
  return &wanted;
}

inline uint64_t* threshold_of(uint64_t bytes) {
  static thread_local uint64_t threshold;
  return &(threshold = bytes);
}

// How a buffer lies in blocks of physical memory. It begins near the end of the first, so that it
// crosses into the next however large a block must be.
struct Seams {
  Seams(size_t size, int device) {
    properties.type = hipMemAllocationTypePinned;
    properties.location.type = hipMemLocationTypeDevice;
    properties.location.id = device;
    access.location = properties.location;
    access.flags = hipMemAccessFlagsProtReadWrite;
    size_t unit = 0;
    REQUIRE(hipMemGetAllocationGranularity(&unit, &properties, hipMemAllocationGranularityMinimum));
    block = (size / 3 / unit + 1) * unit;
    start = block - size / 3 / 16 * 16;
    total = (start + size + block - 1) / block * block;
  }

  hipMemAllocationProp properties{};
  hipMemAccessDesc access{};
  size_t block, start, total;
};

// Over CUDA, some versions take an integer where others take a pointer.
struct Place {
  Place(void* base, ptrdiff_t offset) : pointer(static_cast<char*>(base) + offset) {}
  operator void*() const { return pointer; }
  operator unsigned long long() const { return reinterpret_cast<uintptr_t>(pointer); }

  void* pointer;
};

// Pools of stream-ordered memory.
#pragma once

#include "devices.h"

class Pool {
 public:
  static hipMemPoolProps properties(hipMemAllocationHandleType sharing = hipMemHandleTypeNone) {
    hipMemPoolProps properties{};
    properties.allocType = hipMemAllocationTypePinned;
    properties.handleTypes = sharing;
    properties.location = first_device();
    return properties;
  }

  explicit Pool(hipMemAllocationHandleType sharing = hipMemHandleTypeNone) {
    const hipMemPoolProps wanted = properties(sharing);
    REQUIRE(hipMemPoolCreate(&pool_, &wanted));
  }
  Pool(const Pool&) = delete;
  ~Pool() { CLEANUP(hipMemPoolDestroy(pool_)); }

  operator hipMemPool_t() const { return pool_; }

 private:
  hipMemPool_t pool_ = nullptr;
};

inline uint64_t pool_bytes(hipMemPool_t pool, hipMemPoolAttr which) {
  uint64_t bytes = 12345;
  REQUIRE(hipMemPoolGetAttribute(pool, which, &bytes));
  return bytes;
}

// Sets a pool's release threshold, and has it give out and take back so many MiB, in blocks of 16.
inline void keep_in_pool(hipMemPool_t pool, uint64_t threshold, size_t mebibytes) {
  std::vector<void*> blocks(mebibytes / 16);
  REQUIRE(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  for (void*& block : blocks) REQUIRE(hipMallocFromPoolAsync(&block, 16 << 20, pool, nullptr));
  for (void* block : blocks) REQUIRE(hipFreeAsync(block, nullptr));
  REQUIRE(hipStreamSynchronize(nullptr));
}

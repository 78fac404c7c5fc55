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

// Physical blocks, and the addresses at which they are mapped.
#pragma once

#include <unistd.h>

#include "bytes.h"
#include "devices.h"

// The virtual memory calls take a pointer in ROCm's headers, and an integer in NVIDIA's wrappers.
class Address {
 public:
  struct Output {
    Address* address;
    operator void**() const { return &address->pointer_; }
    operator unsigned long long*() const { return &address->integer_; }
  };

  Output output() { return {this}; }
  void* get() const { return pointer_ ? pointer_ : reinterpret_cast<void*>(integer_); }
  operator void*() const { return get(); }
  operator unsigned long long() const { return reinterpret_cast<uintptr_t>(get()); }

 private:
  void* pointer_ = nullptr;
  unsigned long long integer_ = 0;
};

// ROCm's headers call this field one thing, and NVIDIA's wrappers another.
template <typename Properties>
auto handle_type_of(Properties& properties, int) -> decltype((properties.requestedHandleType)) {
  return properties.requestedHandleType;
}

template <typename Properties>
auto handle_type_of(Properties& properties, long) -> decltype((properties.requestedHandleTypes)) {
  return properties.requestedHandleTypes;
}

inline hipMemAllocationProp block_properties(bool shareable = false) {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = first_device();
  if (shareable) handle_type_of(properties, 0) = hipMemHandleTypePosixFileDescriptor;
  return properties;
}

inline size_t smallest_block() {
  const hipMemAllocationProp wanted = block_properties();
  size_t size = 0;
  start_runtime();
  REQUIRE(hipMemGetAllocationGranularity(&size, &wanted, hipMemAllocationGranularityMinimum));
  return size;
}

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

// A block of physical memory at a new address, readable and writable by device 0.
class Mapping {
 public:
  explicit Mapping(hipMemGenericAllocationHandle_t handle, bool with_access = true) {
    REQUIRE(hipMemAddressReserve(address.output(), size, 0, Address(), 0));
    REQUIRE(hipMemMap(address, size, 0, handle, 0));
    const hipMemAccessDesc access{first_device(), hipMemAccessFlagsProtReadWrite};
    if (with_access) REQUIRE(hipMemSetAccess(address, size, &access, 1));
  }
  Mapping(const Mapping&) = delete;
  ~Mapping() {
    CLEANUP(hipMemUnmap(address, size));
    CLEANUP(hipMemAddressFree(address, size));
  }

  Bytes read(size_t count) const {
    Bytes bytes(count);
    REQUIRE(hipMemcpy(bytes.data(), address.get(), count, hipMemcpyDeviceToHost));
    return bytes;
  }
  void write(const Bytes& bytes) const {
    REQUIRE(hipMemcpy(address.get(), bytes.data(), bytes.size(), hipMemcpyHostToDevice));
    REQUIRE(hipDeviceSynchronize());
  }

  const size_t size = smallest_block();
  Address address;
};

// Closes a file descriptor, and tells whether it was an open one.
inline bool descriptor_closes(int descriptor) { return descriptor > 2 && close(descriptor) == 0; }

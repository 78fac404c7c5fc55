// Allocations. Each is aligned as asked and no better, is not zeroed, and is gone once it is freed.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "device.h"
#include "entry.h"

namespace cpu {
namespace {

// An alignment of zero asks for none, but must still serve long16, the widest type of a kernel.
constexpr size_t kDefaultAlignment = 128;
constexpr int kFreshByte = 0xa5;
// To fill more would make a program that allocates all it can take the machine's memory.
constexpr size_t kMaxFreshBytes = 16 << 20;

struct Allocation {
  size_t size;
  ze_memory_type_t type;
  ze_device_handle_t device;
  uint64_t id;
  void* mapping;
  size_t mapping_size;
};

struct Heap {
  std::mutex mutex;
  std::map<uintptr_t, Allocation> allocations;
  size_t device_bytes = 0;
  uint64_t last_id = 0;

  auto holding(const void* pointer) {
    auto address = reinterpret_cast<uintptr_t>(pointer);
    auto found = allocations.upper_bound(address);
    if (found == allocations.begin()) return allocations.end();
    --found;
    return address - found->first < found->second.size ? found : allocations.end();
  }
};
Heap& heap = *new Heap;  // Never destroyed, since programs free memory while they exit.

size_t device_share(ze_memory_type_t type, size_t size) {
  return type == ZE_MEMORY_TYPE_HOST ? 0 : size;
}

void allocate(ze_memory_type_t type, ze_device_handle_t device, size_t size, size_t alignment,
              void** out) {
  void*& pointer = pointee(out);
  require(size && size <= kMemoryBytes, ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  require(!(alignment & (alignment - 1)) && alignment <= kMemoryBytes,
          ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
  if (!alignment) alignment = kDefaultAlignment;

  std::lock_guard lock(heap.mutex);
  require(heap.device_bytes + device_share(type, size) <= kMemoryBytes,
          ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  size_t mapping_size = size + 2 * alignment;
  void* mapping = mmap(nullptr, mapping_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(mapping != MAP_FAILED, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
  uintptr_t multiple = (reinterpret_cast<uintptr_t>(mapping) + alignment - 1) / alignment;
  uintptr_t address = (multiple | 1) * alignment;  // An odd multiple has no better alignment.
  heap.allocations[address] = {size, type, device, ++heap.last_id, mapping, mapping_size};
  heap.device_bytes += device_share(type, size);
  pointer =
      std::memset(reinterpret_cast<void*>(address), kFreshByte, std::min(size, kMaxFreshBytes));
}

void check(const ze_device_mem_alloc_desc_t* desc) {
  require(pointee(desc).flags <= 0x7, ZE_RESULT_ERROR_INVALID_ENUMERATION);
}

void check(const ze_host_mem_alloc_desc_t* desc) {
  require(pointee(desc).flags <= 0x1f, ZE_RESULT_ERROR_INVALID_ENUMERATION);
}

void allocate_device(ze_context_handle_t, const ze_device_mem_alloc_desc_t* desc, size_t size,
                     size_t alignment, ze_device_handle_t device, void** out) {
  check(desc);
  allocate(ZE_MEMORY_TYPE_DEVICE, &object(device), size, alignment, out);
}

void allocate_host(ze_context_handle_t, const ze_host_mem_alloc_desc_t* desc, size_t size,
                   size_t alignment, void** out) {
  check(desc);
  allocate(ZE_MEMORY_TYPE_HOST, nullptr, size, alignment, out);
}

void allocate_shared(ze_context_handle_t, const ze_device_mem_alloc_desc_t* device_desc,
                     const ze_host_mem_alloc_desc_t* host_desc, size_t size, size_t alignment,
                     ze_device_handle_t device, void** out) {
  check(device_desc);
  check(host_desc);
  allocate(ZE_MEMORY_TYPE_SHARED, device, size, alignment, out);
}

void release(ze_context_handle_t, void* pointer) {
  require(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  std::lock_guard lock(heap.mutex);
  auto removed = heap.allocations.extract(reinterpret_cast<uintptr_t>(pointer));
  require(!removed.empty(), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  const Allocation& allocation = removed.mapped();
  heap.device_bytes -= device_share(allocation.type, allocation.size);
  munmap(allocation.mapping, allocation.mapping_size);
}

void get_properties(ze_context_handle_t, const void* pointer,
                    ze_memory_allocation_properties_t* out, ze_device_handle_t* device) {
  require(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  cleared(out).type = ZE_MEMORY_TYPE_UNKNOWN;
  std::lock_guard lock(heap.mutex);
  auto found = heap.holding(pointer);
  if (found == heap.allocations.end()) return;
  out->type = found->second.type;
  out->id = found->second.id;
  out->pageSize = getpagesize();
  if (device) *device = found->second.device;
}

void get_address_range(ze_context_handle_t, const void* pointer, void** base, size_t* size) {
  require(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  std::lock_guard lock(heap.mutex);
  auto found = heap.holding(pointer);
  require(found != heap.allocations.end(), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  if (base) *base = reinterpret_cast<void*>(found->first);
  if (size) *size = found->second.size;
}

}  // namespace

TABLE(Mem, ze_mem_dditable_t) {
  table.pfnAllocDevice = entry<allocate_device>;
  table.pfnAllocHost = entry<allocate_host>;
  table.pfnAllocShared = entry<allocate_shared>;
  table.pfnFree = entry<release>;
  table.pfnGetAllocProperties = entry<get_properties>;
  table.pfnGetAddressRange = entry<get_address_range>;
}

}  // namespace cpu

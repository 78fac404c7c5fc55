#include <cstdlib>

#include "state.h"

namespace model {
namespace {

constexpr size_t kAlignment = 256;

size_t rounded_up(size_t size) { return (size + kAlignment - 1) / kAlignment * kAlignment; }

size_t free_memory() {
  const Lock lock(state().mutex);
  size_t left = kDeviceMemory;
  for (const auto& [base, held] : state().allocations) {
    if (held.type == hipMemoryTypeDevice && held.device == current_device()) left -= held.size;
  }
  return left;
}

hipError_t allocate(void** memory, size_t size, hipMemoryType type, unsigned flags) {
  if (!memory) return hipErrorInvalidValue;
  *memory = nullptr;
  if (size == 0) return hipSuccess;
  const Lock lock(state().mutex);
  if (size <= free_memory()) *memory = std::aligned_alloc(kAlignment, rounded_up(size));
  if (!*memory) return hipErrorOutOfMemory;
  state().allocations[static_cast<char*>(*memory)] = {size, type, current_device(), flags, false};
  return hipSuccess;
}

hipError_t release(void* memory, bool from_host) {
  if (!memory) return hipSuccess;
  model::hipDeviceSynchronize();
  const Lock lock(state().mutex);
  const auto found = state().allocations.find(static_cast<char*>(memory));
  if (found == state().allocations.end() || found->second.registered ||
      (found->second.type == hipMemoryTypeHost) != from_host) {
    return hipErrorInvalidValue;
  }
  state().allocations.erase(found);
  std::free(memory);
  return hipSuccess;
}

}  // namespace

const std::pair<const char* const, Allocation>* allocation_at(const void* address) {
  const Lock lock(state().mutex);
  auto after = state().allocations.upper_bound(static_cast<const char*>(address));
  if (after == state().allocations.begin()) return nullptr;
  const auto& candidate = *--after;
  return address < candidate.first + candidate.second.size ? &candidate : nullptr;
}

hipError_t hipMalloc(void** memory, size_t size) {
  return allocate(memory, size, hipMemoryTypeDevice, 0);
}

hipError_t hipMallocPitch(void** memory, size_t* pitch, size_t width, size_t height) {
  if (!pitch) return hipErrorInvalidValue;
  if (width > kDeviceMemory || height > kDeviceMemory) return hipErrorOutOfMemory;
  *pitch = rounded_up(width);
  return model::hipMalloc(memory, *pitch * height);
}

hipError_t hipMallocManaged(void** memory, size_t size, unsigned flags) {
  if (flags != hipMemAttachGlobal && flags != hipMemAttachHost) return hipErrorInvalidValue;
  return allocate(memory, size, hipMemoryTypeManaged, flags);
}

hipError_t hipHostMalloc(void** memory, size_t size, unsigned flags) {
  return allocate(memory, size, hipMemoryTypeHost, flags);
}

hipError_t hipFree(void* memory) { return release(memory, /*from_host=*/false); }

hipError_t hipHostFree(void* memory) { return release(memory, /*from_host=*/true); }

hipError_t hipHostRegister(void* memory, size_t size, unsigned flags) {
  constexpr unsigned kKnownFlags = hipHostRegisterPortable | hipHostRegisterMapped |
                                   hipHostRegisterIoMemory | hipHostRegisterReadOnly;
  if (!memory || size == 0 || (flags & ~kKnownFlags)) return hipErrorInvalidValue;
  const Lock lock(state().mutex);
  if (allocation_at(memory)) return hipErrorHostMemoryAlreadyRegistered;
  const Allocation held{size, hipMemoryTypeHost, current_device(), flags, true};
  state().allocations[static_cast<char*>(memory)] = held;
  return hipSuccess;
}

hipError_t hipHostUnregister(void* memory) {
  if (!memory) return hipErrorInvalidValue;
  const Lock lock(state().mutex);
  const auto* found = allocation_at(memory);
  if (!found || !found->second.registered) return hipErrorHostMemoryNotRegistered;
  state().allocations.erase(found->first);
  return hipSuccess;
}

hipError_t hipHostGetDevicePointer(void** device, void* host, unsigned flags) {
  if (!device || flags != 0 || !allocation_at(host)) return hipErrorInvalidValue;
  *device = host;
  return hipSuccess;
}

hipError_t hipHostGetFlags(unsigned* flags, void* host) {
  const auto* found = allocation_at(host);
  if (!flags || !found || found->second.type != hipMemoryTypeHost) return hipErrorInvalidValue;
  *flags = found->second.flags;
  return hipSuccess;
}

hipError_t hipMemGetInfo(size_t* available, size_t* total) {
  if (available) *available = free_memory();
  if (total) *total = kDeviceMemory;
  return hipSuccess;
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* size, hipDeviceptr_t address) {
  const auto* found = allocation_at(address);
  if (!found) return hipErrorNotFound;
  if (base) *base = const_cast<char*>(found->first);
  if (size) *size = found->second.size;
  return hipSuccess;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  if (!attributes) return hipErrorInvalidValue;
  void* address = const_cast<void*>(pointer);
  *attributes = {hipMemoryTypeUnregistered, hipInvalidDeviceId};
  if (const auto* found = allocation_at(pointer)) {
    const Allocation& held = found->second;
    void* on_host = held.type == hipMemoryTypeDevice ? nullptr : address;
    const bool is_managed = held.type == hipMemoryTypeManaged;
    *attributes = {held.type, held.device, address, on_host, is_managed, held.flags};
  }
  return hipSuccess;
}

}  // namespace model

// Checks of memory that a case allocated itself.
#pragma once

#include "bytes.h"

// hipDeviceptr_t is a pointer on some platforms and an integer on others.
inline hipDeviceptr_t driver_pointer(const void* pointer) { return (hipDeviceptr_t)pointer; }

// Names a memory type. The numbers changed in HIP 6.0, and older headers lack two of the names.
class MemoryType {
 public:
  static const char* name(hipMemoryType type) {
    if (type == hipMemoryTypeHost) return "host";
    if (type == hipMemoryTypeDevice) return "device";
    if (is_managed(type, 0)) return "managed";
    if (is_unregistered(type, 0)) return "unregistered";
    return "other";
  }

 private:
  template <typename Type>
  static auto is_managed(Type type, int) -> decltype(type == Type::hipMemoryTypeManaged) {
    return type == Type::hipMemoryTypeManaged;
  }
  static bool is_managed(hipMemoryType, long) { return false; }

  template <typename Type>
  static auto is_unregistered(Type type, int) -> decltype(type == Type::hipMemoryTypeUnregistered) {
    return type == Type::hipMemoryTypeUnregistered;
  }
  static bool is_unregistered(hipMemoryType, long) { return false; }
};

// The field `type` was called `memoryType` before HIP 6.0.
template <typename Attributes>
auto memory_type_of(const Attributes& attributes, int) -> decltype(attributes.type) {
  return attributes.type;
}

template <typename Attributes>
auto memory_type_of(const Attributes& attributes, long) -> decltype(attributes.memoryType) {
  return attributes.memoryType;
}

inline hipMemoryType memory_type_of(const hipPointerAttribute_t& attributes) {
  return memory_type_of(attributes, 0);
}

// What HIP takes an address for. Versions differ in how they say that they do not know it.
inline std::string kind_of(const void* pointer) {
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, pointer) != hipSuccess) return "unknown";
  const std::string kind = MemoryType::name(memory_type_of(attributes));
  return attributes.isManaged ? "managed" : kind == "unregistered" ? "unknown" : kind;
}

// Whether memory that a case allocated itself keeps what is copied to it.
inline bool holds_data(void* memory, size_t size) {
  if (memory == nullptr) return false;
  const Bytes sent = pattern(size, 9);
  Bytes received(size);
  REQUIRE(hipMemcpy(memory, sent.data(), size, hipMemcpyDefault));
  REQUIRE(hipMemcpy(received.data(), memory, size, hipMemcpyDefault));
  return received == sent;
}

// Whether releasing gives the device about this many bytes back. Other processes allocate too, so
// it tries several times, and skips where the device does not account for such memory at all.
template <typename Allocate, typename Release>
bool gives_back(size_t size, Allocate allocate, Release release) {
  const auto free_bytes = [] {
    size_t available = 0, total = 0;
    REQUIRE(hipMemGetInfo(&available, &total));
    return static_cast<double>(available);
  };
  const auto is_about_size = [&](double change) {
    return change > 0.9 * size && change < 1.5 * size;
  };
  bool is_accounted = false;
  for (int attempt = 0; attempt < 12; ++attempt) {
    const double before = free_bytes();
    allocate();
    const double held = free_bytes();
    release();
    if (is_about_size(free_bytes() - held)) return true;
    is_accounted |= is_about_size(before - held);
    std::this_thread::sleep_for(std::chrono::milliseconds(5 * attempt));
  }
  SKIP_UNLESS(is_accounted, "hipMemGetInfo does not show this kind of memory");
  return false;
}

// Whole pages of managed memory, on a device that can take advice about them.
class ManagedRange {
 public:
  static constexpr size_t kSize = 1 << 16;

  ManagedRange() { REQUIRE(hipMallocManaged(&start_, kSize, hipMemAttachGlobal)); }
  ManagedRange(const ManagedRange&) = delete;
  ~ManagedRange() { CLEANUP(hipFree(start_)); }

  void* data() const { return start_; }
  int attribute(hipMemRangeAttribute which) const {
    int value = 12345;
    REQUIRE(hipMemRangeGetAttribute(&value, sizeof value, which, start_, kSize));
    return value;
  }

 private:
  void* start_ = nullptr;
};

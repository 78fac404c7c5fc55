// The devices, and what they say about themselves.
#pragma once

#include <optional>

#include "bytes.h"

// Freeing null starts the runtime. Over CUDA, driver-style calls need the context that it makes.
inline void start_runtime() { REQUIRE(hipFree(nullptr)); }

// Also the lowest ordinal that names no device.
inline int device_count() {
  int count = -1;
  REQUIRE(hipGetDeviceCount(&count));
  return count;
}

// Over CUDA, the calls that take a hipDevice_t need the driver started by hand.
inline hipDevice_t driver_device(int ordinal = 0) {
  hipDevice_t device = 0;
  REQUIRE(hipInit(0));
  REQUIRE(hipDeviceGet(&device, ordinal));
  return device;
}

// Makes a device current, and goes back to device 0, on which every case starts.
class OnDevice {
 public:
  explicit OnDevice(int device) { REQUIRE(hipSetDevice(device)); }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { CLEANUP(hipSetDevice(0)); }
};

inline hipMemLocation first_device() {
  hipMemLocation location{};
  location.type = hipMemLocationTypeDevice;
  location.id = 0;
  return location;
}

// As the shim says it: 1 or 0.
inline int are_peers(int device, int peer) {
  int can = -1;
  REQUIRE(hipDeviceCanAccessPeer(&can, device, peer));
  return can;
}

inline hipDeviceProp_t properties_of(int device) {
  hipDeviceProp_t properties{};
  REQUIRE(hipGetDeviceProperties(&properties, device));
  return properties;
}

// Whether the shim fills in the flags of `arch` at all. The wrappers over CUDA do not.
inline bool has_features() { return properties_of(0).arch.hasGlobalInt32Atomics; }

inline int device_attribute(hipDeviceAttribute_t attribute) {
  int value = -1;
  REQUIRE(hipDeviceGetAttribute(&value, attribute, 0));
  return value;
}

// Empty if the device refuses the attribute, or leaves it unwritten.
inline std::optional<int> attribute_answer(hipDeviceAttribute_t attribute, int device = 0) {
  // A few attributes are an address or several numbers, so there is room behind the first int.
  alignas(8) int room[4] = {unwritten<int>()};
  // Over CUDA, a few are asked of the driver, which does not start by itself.
  start_runtime();
  const hipError_t status = hipDeviceGetAttribute(room, attribute, device);
  if (status != hipSuccess || !is_written(room[0])) return std::nullopt;
  return room[0];
}

// For cases that hold an answer against something else. A refusal is the sweeps' to report.
inline int attribute_or_skip(hipDeviceAttribute_t attribute) {
  const auto answer = attribute_answer(attribute);
  SKIP_UNLESS(answer.has_value(), "the device does not answer the attribute");
  return *answer;
}

// Collects the names of the queries that a sweep found wrong, so that one run reports them all.
class QueryMisses {
 public:
  void add(const std::string& name) { names_ += (names_.empty() ? "" : ", ") + name; }
  void check(const std::string& name, bool is_right) {
    if (!is_right) add(name);
  }
  std::string text() const { return names_.empty() ? "none" : names_; }

 private:
  std::string names_;
};

// The model's devices, streams and memory. One lock guards them all, and is never held in a wait.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "model_api.h"

namespace model {

// Ready once a piece of work has finished, with the time at which it did.
using Done = std::shared_future<std::chrono::steady_clock::time_point>;

}  // namespace model

struct ihipStream_t {
  int device = 0;
  unsigned flags = hipStreamDefault;
  int priority = 0;
  bool destroyed = false;
  model::Done last;
};

namespace model {

constexpr int kMostDevices = 2;
constexpr size_t kDeviceMemory = size_t{1} << 30;

struct Allocation {
  size_t size;
  hipMemoryType type;
  int device;
  unsigned flags;
  bool registered;
};

struct State {
  std::recursive_mutex mutex;
  std::map<const char*, Allocation> allocations;
  std::vector<hipStream_t> streams;
  ihipStream_t null_streams[kMostDevices];
  std::set<std::pair<int, int>> peers;
};

using Lock = std::lock_guard<std::recursive_mutex>;

State& state();
int device_count();
// The device's number before the mask.
int physical_device(int device);
int& current_device();
inline bool is_device(int device) { return device >= 0 && device < device_count(); }

// The stream behind a handle, the named ones included.
ihipStream_t& stream_of(hipStream_t handle);
// Runs `work` on a thread of its own, in the stream's order and not before `after`.
Done enqueue(hipStream_t stream, std::function<void()> work, Done after = {});
inline bool is_finished(const Done& done) {
  return !done.valid() || done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// The allocation that holds an address, or null.
const std::pair<const char* const, Allocation>* allocation_at(const void* address);

}  // namespace model

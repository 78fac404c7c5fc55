// Making and destroying handles in bulk.
#pragma once

#include <functional>
#include <set>

#include "graphs.h"
#include "pointers.h"
#include "streams.h"
#include "threads.h"

// Checks of a pair of calls that make and destroy a handle or an allocation. Each gives "none", or
// says what went wrong first.
class ManyHandles {
 public:
  static constexpr size_t kBytes = 256;

  std::function<hipError_t(void**)> make;
  std::function<hipError_t(void*)> destroy;
  std::function<bool(void*)> works;
  // How far apart two live ones must lie: `kBytes` for memory, and 1 for a handle.
  size_t extent;
  // How many can be expected to live at once.
  size_t count;

  std::string live_miss() const {
    Handles handles(count);
    for (void*& handle : handles) {
      if (make(&handle) != hipSuccess) return give_up(handles, "one was refused");
    }
    return check_and_destroy(handles);
  }

  // Ten times as many as live at once, beside one that must outlast them all.
  std::string churn_miss() const {
    Handles kept(1);
    if (make(&kept[0]) != hipSuccess) return "one was refused";
    for (size_t round = 0; round < 10 * count; ++round) {
      void* handle = nullptr;
      if (make(&handle) != hipSuccess) return "no more could be made";
      if (handle == kept[0]) return "a live one was given out again";
      if (round % count == count - 1 && !works(handle)) return "a late one does not work";
      if (destroy(handle) != hipSuccess) return "one could not be destroyed";
    }
    return check_and_destroy(kept);
  }

  std::string handed_over_miss() const {
    void* handle = nullptr;
    bool is_right = false;
    in_thread([&] { is_right = make(&handle) == hipSuccess; });
    if (!is_right) return "a new thread cannot make one";
    if (!works(handle)) return "it does not work once its thread has ended";
    in_thread([&] { is_right = works(handle); });
    if (!is_right) return "it does not work on a third thread";
    in_thread([&] { is_right = destroy(handle) == hipSuccess; });
    return is_right ? "none" : "another thread cannot destroy it";
  }

  std::string made_at_once_miss() const {
    return repeated([&](Handles& handles) -> std::string {
      if (shared_out(handles, [&](void*& handle) { return make(&handle); })) {
        return check_and_destroy(handles);
      }
      return give_up(handles, "one was refused");
    });
  }

  // Every other one stays, since a race may damage the records of its neighbours.
  std::string destroyed_at_once_miss() const {
    return repeated([&](Handles& handles) -> std::string {
      Handles kept(handles.size() / 2), doomed(handles.size() / 2);
      for (size_t i = 0; i < kept.size(); ++i) {
        if (make(&kept[i]) != hipSuccess || make(&doomed[i]) != hipSuccess) return "none was made";
      }
      if (shared_out(doomed, destroy)) return check_and_destroy(kept);
      return give_up(kept, "one could not be destroyed");
    });
  }

 private:
  using Handles = std::vector<void*>;
  static constexpr int kThreads = 8;

  // A race shows only now and then, so a fast shim gets more rounds.
  std::string repeated(const std::function<std::string(Handles&)>& round) const {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(250);
    std::string miss;
    do {
      Handles handles(count);
      miss = round(handles);
    } while (miss == "none" && std::chrono::steady_clock::now() < end);
    return miss;
  }

  static bool shared_out(Handles& handles, const std::function<hipError_t(void*&)>& call) {
    std::atomic<bool> succeeded{true};
    threads_at_once(kThreads, [&](int thread) {
      for (size_t i = thread; i < handles.size(); i += kThreads) {
        if (call(handles[i]) != hipSuccess) succeeded = false;
      }
    });
    return succeeded;
  }

  std::string check_and_destroy(const Handles& handles) const {
    std::vector<uintptr_t> sorted;
    for (void* handle : handles) sorted.push_back(reinterpret_cast<uintptr_t>(handle));
    std::sort(sorted.begin(), sorted.end());
    if (sorted[0] == 0) return "one is null";
    for (size_t i = 1; i < sorted.size(); ++i) {
      if (sorted[i] - sorted[i - 1] < extent) return "two live ones are the same, or overlap";
    }
    const bool all_work =
        works(handles.front()) && works(handles[handles.size() / 2]) && works(handles.back());
    if (!destroy_all(handles)) return "a live one is unknown to the runtime";
    return all_work ? "none" : "a live one does not work";
  }

  std::string give_up(const Handles& handles, const char* miss) const {
    destroy_all(handles);
    return miss;
  }

  bool destroy_all(const Handles& handles) const {
    bool succeeded = true;
    for (void* handle : handles) succeeded &= !handle || destroy(handle) == hipSuccess;
    return succeeded;
  }
};

// For `ManyHandles::works`. They are no overloads, since a probe would get them all.
inline bool is_working_memory(void* handle) { return holds_data(handle, ManyHandles::kBytes); }

inline bool is_working_stream(void* handle) {
  const auto stream = static_cast<hipStream_t>(handle);
  const Gate gate(stream, 1);
  return hipStreamSynchronize(stream) == hipSuccess && gate.has_passed();
}

inline bool is_working_event(void* handle) {
  const auto event = static_cast<hipEvent_t>(handle);
  return hipEventRecord(event, nullptr) == hipSuccess && hipEventSynchronize(event) == hipSuccess;
}

inline bool is_working_graph(void* handle) {
  const auto graph = static_cast<hipGraph_t>(handle);
  const size_t before = node_count(graph);
  add_empty(graph);
  return node_count(graph) == before + 1;
}

// Makes more than 4,096 that live at once, and then more than 65,536 in turn. A slow shim gets only
// as far as a few seconds allow. Gives "none", or says what went wrong first.
template <typename Make, typename Destroy, typename Works>
std::string thousands_miss(Make make, Destroy destroy, Works works) {
  using Clock = std::chrono::steady_clock;
  const auto soon = [] { return Clock::now() + std::chrono::milliseconds(1500); };
  std::vector<void*> live;
  void* handle = nullptr;
  std::string miss = "none";
  for (const auto end = soon(); live.size() < 4200 && Clock::now() < end; live.push_back(handle)) {
    if (make(&handle) == hipSuccess) continue;
    miss = "one was refused while many lived";
    break;
  }
  if (live.empty()) return miss;
  if (std::set<void*>(live.begin(), live.end()).size() < live.size()) return "two are the same";
  if (!works(live.front()) || !works(live.back())) miss = "one of many does not work";
  for (; live.size() > 1; live.pop_back()) {
    if (destroy(live.back()) != hipSuccess) return "one of many could not be destroyed";
  }
  const auto end = soon();
  for (int round = 0; miss == "none" && round < 66000 && Clock::now() < end; ++round) {
    if (make(&handle) != hipSuccess) return "no more could be made, though few lived";
    if (handle == live[0]) return "a live one was given out again";
    if (destroy(handle) != hipSuccess) return "a late one could not be destroyed";
  }
  if (make(&handle) != hipSuccess || !works(handle)) return "a late one does not work";
  if (!works(live[0])) return "the first does not outlast the others";
  return destroy(handle) == hipSuccess && destroy(live[0]) == hipSuccess ? miss : "one is unknown";
}

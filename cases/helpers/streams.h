// Streams and events, and ways to hold a stream back.
#pragma once

#include <functional>
#include <memory>

#include "pointers.h"
#include "threads.h"

// A stream that does not wait for the null stream, unless the flags say so.
class Stream {
 public:
  Stream() : Stream(hipStreamNonBlocking) {}
  template <typename Flags>
  explicit Stream(Flags flags) {
    REQUIRE(hipStreamCreateWithFlags(&stream_, flags));
  }
  Stream(const Stream&) = delete;
  ~Stream() { CLEANUP(hipStreamDestroy(stream_)); }

  operator hipStream_t() const { return stream_; }

 private:
  hipStream_t stream_ = nullptr;
};

// A non-blocking stream of the greatest priority that the device has.
class UrgentStream {
 public:
  UrgentStream() {
    int least = 0, greatest = 0;
    REQUIRE(hipDeviceGetStreamPriorityRange(&least, &greatest));
    REQUIRE(hipStreamCreateWithPriority(&stream_, hipStreamNonBlocking, greatest));
  }
  UrgentStream(const UrgentStream&) = delete;
  ~UrgentStream() { CLEANUP(hipStreamDestroy(stream_)); }

  operator hipStream_t() const { return stream_; }

 private:
  hipStream_t stream_ = nullptr;
};

class Event {
 public:
  Event() : Event(hipEventDefault) {}
  template <typename Flags>
  explicit Event(Flags flags) {
    REQUIRE(hipEventCreateWithFlags(&event_, flags));
  }
  Event(const Event&) = delete;
  ~Event() { CLEANUP(hipEventDestroy(event_)); }

  operator hipEvent_t() const { return event_; }

 private:
  hipEvent_t event_ = nullptr;
};

// Holds a stream until it is opened, destroyed, or its time is up. To show that a call does not
// wait, keep the long default. To show that it does, give a short time and never open it.
class Gate {
 public:
  static constexpr int kBriefly = 50;

  explicit Gate(hipStream_t stream, int milliseconds = 3000) {
    state_->milliseconds = milliseconds;
    // On an idle stream, a runtime may run the callback within the call, where it holds nothing.
    for (int attempt = 0; attempt < 200 && (attempt == 0 || state_->ran_within); ++attempt) {
      state_->ran_within = false;
      is_adding() = true;
      const hipError_t status =
          hipStreamAddCallback(stream, hold, new std::shared_ptr<State>(state_), 0);
      is_adding() = false;
      REQUIRE(status);
    }
    SKIP_UNLESS(!state_->ran_within, "callbacks run at once, so no stream can be held");
  }
  Gate(const Gate&) = delete;
  ~Gate() { open(); }

  void open() { state_->opened = true; }
  bool has_passed() const { return state_->passed; }

 private:
  struct State {
    int milliseconds = 0;
    bool ran_within = false;
    std::atomic<bool> opened{false};
    std::atomic<bool> passed{false};
  };

  static bool& is_adding() {
    static thread_local bool adding = false;
    return adding;
  }

  static void hold(hipStream_t, hipError_t, void* shared) {
    const std::unique_ptr<std::shared_ptr<State>> owner(
        static_cast<std::shared_ptr<State>*>(shared));
    State& state = **owner;
    if (is_adding()) {
      state.ran_within = true;
      return;
    }
    eventually([&] { return state.opened.load(); }, state.milliseconds);
    state.passed = true;
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

// Queues an action that takes a while, so that work which does not wait for it overtakes it.
inline void late(hipStream_t stream, std::function<void()> action) {
  const hipStreamCallback_t run = [](hipStream_t, hipError_t, void* data) {
    auto* queued = static_cast<std::function<void()>*>(data);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    (*queued)();
    delete queued;
  };
  REQUIRE(hipStreamAddCallback(stream, run, new std::function<void()>(action), 0));
}

// Queues an action on the host. Unlike `late`, it takes no time of its own.
inline void ordered_callback(hipStream_t stream, std::function<void()> action) {
  const hipStreamCallback_t run = [](hipStream_t, hipError_t, void* data) {
    auto* queued = static_cast<std::function<void()>*>(data);
    (*queued)();
    delete queued;
  };
  REQUIRE(hipStreamAddCallback(stream, run, new std::function<void()>(action), 0));
}

// Shares `kSize` bytes out among threads. Each call has a block of its own, so that one which is
// lost or mixed up shows.
struct ThreadBlocks {
  static constexpr size_t kThreads = 4, kCalls = 12, kBlock = 256;
  static constexpr size_t kSize = kThreads * kCalls * kBlock;

  // Makes `call(thread, offset, size)` for every block, and waits for the device.
  template <typename Call>
  static void at_once(Call call) {
    threads_at_once(kThreads, [&](int thread) {
      for (size_t i = 0; i < kCalls; ++i) {
        CLEANUP(call(thread, (i * kThreads + thread) * kBlock, kBlock));
      }
    });
    REQUIRE(hipDeviceSynchronize());
  }
};

inline hipStreamBatchMemOpParams write_operation(uint32_t* word, uint32_t value) {
  hipStreamBatchMemOpParams write{};
  write.operation = hipStreamMemOpWriteValue32;
  write.writeValue.address = driver_pointer(word);
  write.writeValue.value = value;
  return write;
}

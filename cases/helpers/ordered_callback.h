#include <functional>

// Queues an action on the host. Unlike `late`, it takes no time of its own.
inline void ordered_callback(hipStream_t stream, std::function<void()> action) {
  const hipStreamCallback_t run = [](hipStream_t, hipError_t, void* data) {
    auto* queued = static_cast<std::function<void()>*>(data);
    (*queued)();
    delete queued;
  };
  REQUIRE(hipStreamAddCallback(stream, run, new std::function<void()>(action), 0));
}

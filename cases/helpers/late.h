#include <functional>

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

#include "scheduler.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

#include "device.h"

namespace cpu {
namespace {

using Lock = std::unique_lock<std::mutex>;

// How long work that nothing waits for is held back.
constexpr std::chrono::milliseconds kHold{20};

// One lock guards every queue and signal, so that a change and all that follows from it are one
// step.
struct State {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<std::shared_ptr<Queue>> with_waiting_commands;
  bool device_lost = false;
};
State& state = *new State;  // Never destroyed, since programs wait for work while they exit.

template <typename Condition>
ze_result_t wait_until(Lock& lock, uint64_t nanoseconds, Condition condition) {
  constexpr uint64_t kForEver = uint64_t{1} << 62;  // More would overflow the clock.
  // A sleep lasts at least as long as the kernel's timer slack, which is far more than this.
  constexpr uint64_t kTooShortToSleep = 1000;
  if (nanoseconds && !condition()) state.changed.notify_all();
  if (nanoseconds > kTooShortToSleep) {
    state.changed.wait_for(lock, std::chrono::nanoseconds(std::min(nanoseconds, kForEver)),
                           condition);
  }
  if (state.device_lost) return ZE_RESULT_ERROR_DEVICE_LOST;
  return condition() ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

}  // namespace

void Signal::set(bool signalled) {
  Lock lock(state.mutex);
  signalled_ = signalled;
  if (signalled) awaited_ = false;
  Queue::start_all_that_can();
}

ze_result_t Signal::wait(uint64_t nanoseconds) {
  Lock lock(state.mutex);
  if (nanoseconds && !signalled_) awaited_ = true;
  return wait_until(lock, nanoseconds, [&] { return signalled_; });
}

bool Signal::in_use() const {
  Lock lock(state.mutex);
  return uses_;
}

ze_kernel_timestamp_data_t Signal::times() const {
  Lock lock(state.mutex);
  return times_;
}

ze_result_t Queue::submit(std::vector<Command> commands) {
  Lock lock(state.mutex);
  if (waiting_.empty()) state.with_waiting_commands.push_back(shared_from_this());
  for (Command& command : commands) {
    for (auto& signal : command.waits) ++signal->uses_;
    if (command.signal) ++command.signal->uses_;
    waiting_.push_back(std::move(command));
  }
  start_all_that_can();
  lock.unlock();
  return synchronous_ ? wait(UINT64_MAX) : ZE_RESULT_SUCCESS;
}

ze_result_t Queue::wait(uint64_t nanoseconds) {
  Lock lock(state.mutex);
  return wait_until(lock, nanoseconds, [&] {
    if (nanoseconds && has_worker_) hurried_ = true;
    return waiting_.empty() && !has_worker_;
  });
}

void Queue::start_all_that_can() {
  auto& queues = state.with_waiting_commands;
  for (bool progress = true; progress;) {
    progress = false;
    for (auto& queue : queues) {
      while (queue->start_next()) progress = true;
    }
  }
  auto is_drained = [](auto& queue) { return queue->waiting_.empty(); };
  queues.erase(std::remove_if(queues.begin(), queues.end(), is_drained), queues.end());
  state.changed.notify_all();
}

bool Queue::start_next() {
  if (waiting_.empty() || (waiting_.front().awaits_earlier && has_worker_)) return false;
  // A signal that was seen stays seen, even if it is reset before the others come.
  auto& waits = waiting_.front().waits;
  for (auto signal = waits.begin(); signal != waits.end();) {
    if ((*signal)->signalled_) {
      --(*signal)->uses_;
      signal = waits.erase(signal);
    } else {
      (*signal++)->awaited_ = true;
    }
  }
  if (!waits.empty()) return false;

  if (waiting_.front().work && !has_worker_) {
    std::thread(&Queue::do_held_work, shared_from_this()).detach();
    has_worker_ = true;
  }
  Started started{std::move(waiting_.front()), ticks(kKernelTimestampBits)};
  waiting_.pop_front();
  if (started.command.at_start) started.command.at_start();
  if (started.command.work) {
    held_.push_back(std::move(started));
  } else {
    complete(started);
  }
  return true;
}

void Queue::complete(const Started& started) {
  Signal* signal = started.command.signal.get();
  if (!signal) return;
  --signal->uses_;
  signal->signalled_ = !started.command.resets;
  if (signal->signalled_) signal->awaited_ = false;
  signal->times_ = {started.tick, ticks(kKernelTimestampBits)};
}

bool Queue::is_awaited() const {
  return hurried_ || !waiting_.empty() || std::any_of(held_.begin(), held_.end(), [](auto& held) {
           return held.command.signal && held.command.signal->awaited_;
         });
}

void Queue::do_held_work() {
  if (!opencl_queue_) {
    opencl_queue_ = share(
        clCreateCommandQueueWithProperties(opencl().context, opencl().device, nullptr, nullptr),
        clReleaseCommandQueue);
  }
  Lock lock(state.mutex);
  while (!held_.empty()) {
    if (!state.changed.wait_for(lock, kHold, [&] { return is_awaited(); })) hurried_ = true;
    Started newest = std::move(held_.back());
    held_.pop_back();
    lock.unlock();
    cl_int error = newest.command.work(opencl_queue_.get());
    // What it holds of OpenCL is released before the program goes on.
    newest.command.work = nullptr;
    if (error) std::fprintf(stderr, "level-zero-cpu: OpenCL failed with %d\n", error);
    lock.lock();
    if (error) state.device_lost = true;
    complete(newest);
    if (held_.empty()) break;
    start_all_that_can();
  }
  has_worker_ = hurried_ = false;
  start_all_that_can();
}

}  // namespace cpu

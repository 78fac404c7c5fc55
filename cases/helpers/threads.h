// Other threads of the host, and waiting for them.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "common.h"

// Polls until the condition holds, or time is up.
template <typename Condition>
bool eventually(Condition condition, int milliseconds = 5000) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

// Counts the calls of a host function. It is never freed, since a call may come after the case.
class Counter {
 public:
  static void bump(void* count) { ++*static_cast<std::atomic<int>*>(count); }

  void* data() const { return count_; }
  int value() const { return *count_; }
  bool reaches(int wanted) const {
    return eventually([&] { return value() == wanted; }, 1000);
  }

 private:
  std::atomic<int>* count_ = new std::atomic<int>(0);
};

// Runs a function on a second thread, which may observe but not require.
template <typename Function>
void in_thread(Function function) {
  std::thread(function).join();
}

// Runs a function on several threads that start together, and gives each its number.
inline void threads_at_once(int count, const std::function<void(int)>& function) {
  std::atomic<int> ready{0};
  std::vector<std::thread> threads;
  for (int number = 0; number < count; ++number) {
    threads.emplace_back([&, number] {
      ++ready;
      while (ready < count) std::this_thread::yield();
      function(number);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// A thread that stays, since its per-thread stream and its current device end with it.
class Worker {
 public:
  ~Worker() {
    if (!thread_.joinable()) return;
    start(nullptr);
    thread_.join();
  }

  void start(std::function<void()> task) {
    if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
    finish();
    const std::lock_guard<std::mutex> lock(mutex_);
    task_ = task;
    is_busy_ = true;
    changed_.notify_all();
  }

  void finish() {
    std::unique_lock<std::mutex> lock(mutex_);
    changed_.wait(lock, [&] { return !is_busy_; });
  }

  void perform(std::function<void()> task) {
    start(task);
    finish();
  }

 private:
  void serve() {
    std::unique_lock<std::mutex> lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return is_busy_; });
      if (!task_) return;
      lock.unlock();
      task_();
      lock.lock();
      is_busy_ = false;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> task_;
  bool is_busy_ = false;
  std::thread thread_;
};

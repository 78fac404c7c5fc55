#include <condition_variable>
#include <functional>
#include <mutex>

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

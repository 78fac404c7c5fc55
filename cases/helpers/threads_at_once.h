#include <functional>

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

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

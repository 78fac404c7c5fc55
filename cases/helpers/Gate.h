#include <memory>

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

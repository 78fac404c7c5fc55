// What the rules of cases/tables/rules.toml put around a valid call.
#pragma once

#include <functional>
#include <memory>

#include "common.h"

// Hands a call copies of the variables that it takes by address, each between two guard zones.
class LentVariables {
 public:
  template <typename T>
  T* input(T& variable) {
    return static_cast<T*>(lend(&variable, sizeof variable, /*is_output=*/false));
  }
  template <typename T>
  T* output(T& variable) {
    return static_cast<T*>(lend(&variable, sizeof variable, !std::is_const_v<T>));
  }

  bool inputs_are_unchanged() const {
    return std::all_of(copies_.begin(), copies_.end(), [](const Copy& copy) {
      return copy.is_output || std::memcmp(copy.start(), copy.original, copy.size) == 0;
    });
  }

  bool guards_intact() const {
    const std::vector<unsigned char> guard(kGuardSize, kBlank);
    return std::all_of(copies_.begin(), copies_.end(), [&](const Copy& copy) {
      return std::equal(guard.begin(), guard.end(), copy.start() - kGuardSize) &&
             std::equal(guard.begin(), guard.end(), copy.start() + copy.size);
    });
  }

  // Passes the outputs on, and wipes every copy, which shows if the runtime has kept its address.
  void take_back() {
    for (const Copy& copy : copies_) {
      if (copy.is_output) std::memcpy(const_cast<void*>(copy.original), copy.start(), copy.size);
      std::memset(copy.start(), 0, copy.size);
    }
  }

 private:
  static constexpr size_t kGuardSize = 64;
  static constexpr int kBlank = 0xEE;

  struct Copy {
    const void* original;
    size_t size;
    bool is_output;
    std::unique_ptr<unsigned char[]> room;
    unsigned char* start() const { return room.get() + kGuardSize; }
  };

  void* lend(const void* variable, size_t size, bool is_output) {
    const size_t guarded = size + 2 * kGuardSize;
    copies_.push_back({variable, size, is_output, std::make_unique<unsigned char[]>(guarded)});
    std::memset(copies_.back().room.get(), kBlank, guarded);
    return std::memcpy(copies_.back().start(), variable, size);
  }

  std::vector<Copy> copies_;
};

// Leaves an error for hipGetLastError to find.
class PendingError {
 public:
  PendingError() {
    int device = 0;
    error_ = hipSetDevice(-1);
    REQUIRE(hipGetDevice(&device));
    // A shim on which every success wipes the error shows that once, under hipGetLastError.
    is_judged_ = hipGetLastError() == error_;
    (void)hipSetDevice(-1);
  }

  bool has_survived() const { return hipGetLastError() == error_ || !is_judged_; }

 private:
  hipError_t error_ = hipSuccess;
  bool is_judged_ = false;
};

// Whether a refusal is what hipGetLastError then reports.
template <typename Status>
bool is_the_last_error(Status refusal) {
  return static_cast<int>(hipGetLastError()) == static_cast<int>(refusal);
}

// Runs a function on a new thread that has no last error. Over CUDA, driver-style calls need the
// context that freeing null gives the thread.
inline void on_a_new_thread(const std::function<void()>& function) {
  std::thread([&] {
    REQUIRE(hipFree(nullptr));
    (void)hipGetLastError();
    function();
  }).join();
}

inline int current_device() {
  int device = -1;
  REQUIRE(hipGetDevice(&device));
  return device;
}

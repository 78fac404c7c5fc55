// What a case may use. A probe only reports what it saw: the harness judges.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include "probe_runtime.h"
#include "probe_values.h"

// Reports a value: a status, a bool, a number, an enum or text.
#define OBSERVE(name, ...) probe::observe(#name, ((void)probe::agreed(), (__VA_ARGS__)))
// Ends the case unless the call succeeds.
#define REQUIRE(...) probe::require((__VA_ARGS__), /*stop=*/true)
// REQUIRE for destructors: a failure is reported, and the case goes on.
#define CLEANUP(...) probe::require((__VA_ARGS__), /*stop=*/false)
#define SKIP_UNLESS(condition, reason) ((condition) ? void() : probe::skip(reason))

// The harness rewrites each call of HIP into one of these, so that a crash names the call. It wraps
// the arguments that run code of their own in `probe::ready`, and gives their number as `awaited`.
#define ANNOUNCE_AFTER(awaited, function, ...) \
  probe::left(probe::enter_after(awaited, #function) ? function(__VA_ARGS__) : probe::Hollow{})
#define ANNOUNCE_LAUNCH_AFTER(awaited, ...)                  \
  do {                                                       \
    const probe::LaunchWatch launch_watch;                   \
    if (probe::enter_after(awaited, "hipLaunchKernelGGL")) { \
      hipLaunchKernelGGL(__VA_ARGS__);                       \
    }                                                        \
    probe::leave(/*may_have_set_error=*/true);               \
    launch_watch.report();                                   \
  } while (false)
// The same for a call that the harness cannot see, such as one that a macro makes.
#define ANNOUNCE(function, ...) \
  probe::left(probe::enter(#function) ? function(__VA_ARGS__) : probe::Hollow{})
#define ANNOUNCE_LAUNCH(...) ANNOUNCE_LAUNCH_AFTER(0, __VA_ARGS__)

namespace probe {

// Stands in for the result of a call that sabotage skips: success, or else zero.
struct Hollow {
  template <typename Result>
  operator Result() const {
    return Result{};
  }
};

template <typename T>
struct Status {
  static constexpr const char* kind = nullptr;
};

template <>
struct Status<hipError_t> {
  static constexpr const char* kind = "status";
};

#ifdef PROBE_USES_RTC
template <>
struct Status<hiprtcResult> {
  static constexpr const char* kind = "rtc-status";
};
#endif

// A launch returns nothing, so its refusal shows only as a new last error.
class LaunchWatch {
 public:
  // Off in the cases that are about the last error, which must see it untouched.
  static inline bool is_on = false;

  void report() const {
    const long long error = last_error();
    if (earlier_ == 0 && error != 0) unlaunched(error);
  }

 private:
  static long long last_error() {
#ifdef PROBE_CAN_PEEK
    if (is_on) return static_cast<long long>(hipPeekAtLastError());
#endif
    return 0;
  }

  const long long earlier_ = last_error();
};

template <typename Argument>
Argument&& ready(Argument&& argument) {
  argument_is_ready();
  return static_cast<Argument&&>(argument);
}

template <typename Result>
Result left(Result result) {
  if constexpr (Status<Result>::kind != nullptr) {
    const bool failed = result != Result{};
    // Sabotage turns a failure into success, and success into the first error code.
    return leave(failed) ? static_cast<Result>(failed ? 0 : 1) : result;
  } else {
    leave(/*may_have_set_error=*/false);
    return result;
  }
}

template <typename Result>
void require(Result result, bool stop) {
  static_assert(Status<Result>::kind != nullptr, "REQUIRE and CLEANUP take a status");
  if (result != Result{}) refused(Status<Result>::kind, static_cast<long long>(result), stop);
}

inline void observe(const char* name, const char* text) { report_text(name, text); }
inline void observe(const char* name, const std::string& text) { report_text(name, text.c_str()); }

template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
void observe(const char* name, T value) {
  if constexpr (Status<T>::kind != nullptr) {
    report_signed(name, Status<T>::kind, static_cast<long long>(value));
  } else if constexpr (std::is_same_v<T, bool>) {
    const Difference& noted = difference();
    if (value || noted.got.empty()) return report_signed(name, "bool", value);
    report_difference(name, noted.expression.c_str(), noted.got.c_str(), noted.expected.c_str());
  } else if constexpr (std::is_floating_point_v<T>) {
    report_real(name, value);
  } else if constexpr (std::is_unsigned_v<T>) {
    report_unsigned(name, value);
  } else {
    report_signed(name, "integer", static_cast<long long>(value));
  }
}

}  // namespace probe

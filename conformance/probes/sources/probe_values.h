// Comparisons that remember their values, so that a false observation can say what it saw.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace probe {

struct Difference {
  std::string expression, got, expected;
};

// The first comparison that went wrong, in the observation that this thread is working out.
inline Difference& difference() {
  static thread_local Difference noted;
  return noted;
}

inline bool agreed() {
  difference() = {};
  return true;
}

inline bool differed(const char* expression, const std::string& got, const std::string& expected) {
  if (difference().got.empty()) difference() = {expression, got, expected};
  return false;
}

template <typename... Values>
std::string printed(const char* format, Values... values) {
  char text[64];
  std::snprintf(text, sizeof text, format, values...);
  return text;
}

template <typename T>
std::string shown(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_same_v<T, unsigned char>) {
    return printed("0x%02x", value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return printed(sizeof value == sizeof(float) ? "%.9g" : "%.17g", static_cast<double>(value));
  } else if constexpr (std::is_unsigned_v<T>) {
    return printed("%llu", static_cast<unsigned long long>(value));
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return printed("%lld", static_cast<long long>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return '"' + value.substr(0, 200) + '"';
  } else if constexpr (std::is_array_v<T> && std::is_same_v<std::remove_extent_t<T>, char>) {
    return shown(std::string(value, strnlen(value, sizeof value)));
  } else if constexpr (std::is_convertible_v<const T&, const void*>) {
    const void* address = value;
    return address ? printed("%p", address) : "null";
  } else {
    return "an object";
  }
}

template <typename T>
std::string shown(const std::vector<T>& values) {
  return printed("%zu elements", values.size());
}

// Whether every byte is still as a `Buffer` presets it.
template <typename T>
bool is_preset(const std::vector<T>& values) {
  if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
    const std::vector<unsigned char> preset(values.size() * sizeof(T), 0xEE);
    return !values.empty() && std::memcmp(values.data(), preset.data(), preset.size()) == 0;
  } else {
    return false;
  }
}

// Says where an element lies, and from which inputs it was computed.
template <typename... Inputs>
std::string place(size_t index, const Inputs&... inputs) {
  std::string given;
  ((given += (given.empty() ? " for input " : ", ") + shown(inputs[index])), ...);
  return printed(" at index %zu", index) + given;
}

template <typename T, typename... Inputs>
bool same_elements(const char* expression, const std::vector<T>& got,
                   const std::vector<T>& expected, const Inputs&... inputs) {
  if (got == expected) return agreed();
  if (got.size() != expected.size()) return differed(expression, shown(got), shown(expected));
  size_t first = 0, count = 0;
  for (size_t i = got.size(); i-- > 0;) {
    if (got[i] == expected[i]) continue;
    first = i;
    ++count;
  }
  const std::string extent = is_preset(got) ? " (nothing was written)"
                                            : printed(" (%zu of %zu differ)", count, got.size());
  return differed(expression, shown<T>(got[first]) + place(first, inputs...) + extent,
                  shown<T>(expected[first]));
}

// For a case: whether each element is right. Each of `inputs` has an element for each of them.
template <typename T, typename... Inputs>
bool same(const std::vector<T>& got, const std::vector<T>& expected, const Inputs&... inputs) {
  return same_elements("", got, expected, inputs...);
}

// For a case: whether each element is within `bound` units in its last place of the exact value.
template <typename T, typename... Inputs>
bool within_ulps(const std::vector<T>& got, const std::vector<long double>& exact, double bound,
                 const Inputs&... inputs) {
  if (got.size() != exact.size()) return differed("", shown(got), shown(exact));
  size_t worst = 0, count = 0;
  long double worst_ulps = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    const T rounded = static_cast<T>(exact[i]), size = std::fabs(rounded);
    if (got[i] == rounded || (std::isnan(got[i]) && std::isnan(rounded))) continue;
    const long double unit = std::nextafter(size, std::numeric_limits<T>::infinity()) - size;
    long double ulps = std::fabs(got[i] - exact[i]) / unit;
    if (std::isnan(ulps)) ulps = std::numeric_limits<long double>::infinity();
    count += ulps > bound;
    if (ulps <= worst_ulps) continue;
    worst = i;
    worst_ulps = ulps;
  }
  if (count == 0) return agreed();
  const std::string extent = is_preset(got) ? " (nothing was written)"
                                            : printed(" (the worst, by %.3Lg ULP;", worst_ulps) +
                                                  printed(" %zu of %zu differ)", count, got.size());
  return differed("", shown(got[worst]) + place(worst, inputs...) + extent,
                  shown(static_cast<T>(exact[worst])) + printed(" within %g ULP", bound));
}

template <typename Got, typename Expected>
bool noted(bool holds, const char* expression, const Got& got, const char* words,
           const Expected& expected) {
  return holds ? agreed() : differed(expression, shown(got), words + shown(expected));
}

template <typename T>
bool noted(bool holds, const char* expression, const std::vector<T>& got, const char* words,
           const std::vector<T>& expected) {
  if (holds) return agreed();
  if (*words == '\0') return same_elements(expression, got, expected);
  return differed(expression, shown(got), words + shown(expected));
}

// The left operand of a term. The overload that is no template takes a literal 0 for a pointer,
// and wins over the operators of HIP's vector types, which accept anything on their left.
template <typename T>
struct Operand {
#define PROBE_RELATION(op, words)                                                            \
  template <typename U, typename = decltype(std::declval<const T&>() op std::declval<U&>())> \
  bool operator op(const U& other) const {                                                   \
    return noted(value op other, expression, value, words, other);                           \
  }                                                                                          \
  bool operator op(const T& other) const {                                                   \
    return noted(value op other, expression, value, words, other);                           \
  }
  PROBE_RELATION(==, "")
  PROBE_RELATION(!=, "anything but ")
  PROBE_RELATION(<, "less than ")
  PROBE_RELATION(>, "more than ")
  PROBE_RELATION(<=, "at most ")
  PROBE_RELATION(>=, "at least ")
#undef PROBE_RELATION
  explicit operator bool() const { return noted(bool(value), expression, false, "", true); }

  const char* expression;
  const T& value;
};

// The harness writes `Term{"a == b"} <= a == b`, which C++ reads as `(Term{...} <= a) == b`.
struct Term {
  template <typename T>
  Operand<T> operator<=(const T& value) const {
    return {expression, value};
  }

  const char* expression;
};

// The value of a term that stands alone, and so need not be a comparison.
inline bool plain(bool holds) { return holds; }

template <typename T>
const T& plain(const Operand<T>& operand) {
  return operand.value;
}

}  // namespace probe

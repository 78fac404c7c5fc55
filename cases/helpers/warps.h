// What the functions of a warp should give each lane.
#pragma once

#include "atomics.h"
#include "layouts.h"

// The lane whose value a shuffle gives to `lane`.
namespace shuffled_from {

inline int named(int lane, int operand, int width) { return lane - lane % width + operand % width; }

inline int below(int lane, int operand, int width) {
  return lane % width >= operand ? lane - operand : lane;
}

inline int above(int lane, int operand, int width) {
  return lane % width + operand < width ? lane + operand : lane;
}

// A lane can read an earlier segment, but not a later one.
inline int flipped(int lane, int operand, int width) {
  return (lane ^ operand) / width <= lane / width ? lane ^ operand : lane;
}

}  // namespace shuffled_from

// What a shuffle gives to a thread. A lane that its warp lacks has no value to give.
template <typename T>
std::optional<T> shuffled_to(const Seat& seat, int lane, const std::vector<T>& values) {
  if (lane >= seat.lanes()) return std::nullopt;
  return values[seat.first_of_warp() + lane];
}

// The right answers for the lane `own`, where the lanes of `mask` take part with their values.
template <typename T>
struct WarpAnswers {
  using Lanes = unsigned long long;

  Lanes active() const { return mask; }
  Lanes ballot() const {
    return lanes_with([](T value) { return value != 0; });
  }
  Lanes any() const { return ballot() != 0; }
  Lanes all() const { return ballot() == mask; }
  Lanes matching() const {
    return lanes_with([&](T value) { return value == values[own]; });
  }
  // The sum of the result and the flag.
  Lanes all_matching() const { return matching() == mask ? mask + 1 : 0; }

  T sum() const { return reduced(HostStep<T>::add); }
  T least() const { return reduced(HostStep<T>::lesser); }
  T greatest() const { return reduced(HostStep<T>::greater); }
  T bits_and() const { return reduced(HostStep<T>::bits_and); }
  T bits_or() const { return reduced(HostStep<T>::bits_or); }
  T bits_xor() const { return reduced(HostStep<T>::bits_xor); }

  T reduced(T (*step)(T, T)) const {
    T result = values[own];
    for (size_t lane = 0; lane < values.size(); ++lane) {
      if (lane != size_t(own) && (mask >> lane & 1)) result = step(result, values[lane]);
    }
    return result;
  }

  template <typename Predicate>
  Lanes lanes_with(Predicate holds) const {
    Lanes found = 0;
    for (size_t lane = 0; lane < values.size(); ++lane) found |= Lanes{holds(values[lane])} << lane;
    return found & mask;
  }

  const std::vector<T>& values;
  Lanes mask;
  int own;
};

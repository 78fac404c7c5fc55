// A trial of an atomic operation.
#pragma once

#include <map>

#include "layouts.h"

// What an atomic operation, or one step of a reduction, makes of a value.
template <typename T>
struct HostStep {
  static T add(T value, T operand) { return value + operand; }
  static T subtract(T value, T operand) { return value - operand; }
  static T lesser(T value, T operand) { return std::min(value, operand); }
  static T greater(T value, T operand) { return std::max(value, operand); }
  static T exchange(T, T operand) { return operand; }
  static T exchange_if_five(T value, T operand) { return value == T(5) ? operand : value; }
  static T bits_and(T value, T operand) { return value & operand; }
  static T bits_or(T value, T operand) { return value | operand; }
  static T bits_xor(T value, T operand) { return value ^ operand; }
  static T count_up(T value, T operand) { return value >= operand ? 0 : value + 1; }
  static T count_down(T value, T operand) {
    return value == 0 || value > operand ? operand : value - 1;
  }
};

// Runs an atomic operation in one layout: first each thread on its own cell, then all on one. Every
// seventh thread skips it, so that the others are in a branch.
template <typename T>
struct AtomicTrial {
  using Step = T (*)(T value, T operand);

  static __host__ __device__ bool takes_part(int thread) { return thread % 7 != 6; }

  // The kernel takes (T* cells, const T* operands, T* old, int stride).
  template <typename Kernel>
  AtomicTrial(Kernel kernel, Step step, const Layout& layout) {
    const int count = layout.threads();
    for (int i = 0; i < count; ++i) {
      first.push_back(i % 4 ? value_at(i * 29) : T(5));
      operands.push_back(i % 9 ? value_at(i * 37 + 11) : first[i]);
      expected.push_back(takes_part(i) ? step(first[i], operands[i]) : first[i]);
    }
    DeviceBuffer cells(first), in(operands), old(in.size());
    const auto launch = [&](int stride) {
      hipLaunchKernelGGL(kernel, layout.grid, layout.block, 0, nullptr, cells.data<T>(),
                         in.data<const T>(), old.data<T>(), stride);
    };
    launch(1);
    stored = cells.read<T>();
    returned = old.read<T>();
    for (int i = 0; i < count; ++i) returned[i] = takes_part(i) ? returned[i] : first[i];

    cells.write(first);
    launch(0);
    // If they took turns, each value was left as often as it was found.
    std::map<T, int> surplus{{first[0], 1}};
    --surplus[cells.read<T>()[0]];
    const std::vector<T> found = old.read<T>();
    for (int i = 0; i < count; ++i) {
      if (takes_part(i)) --surplus[found[i]], ++surplus[step(found[i], operands[i])];
    }
    for (const auto& value : surplus) took_turns &= value.second == 0;
  }

  std::vector<T> first, operands, expected, stored, returned;
  bool took_turns = true;

 private:
  // Of both signs, and beyond 32 bits for a wide type. Sums of them are exact.
  static T value_at(int i) {
    const long long scale = sizeof(T) == 8 ? (1LL << 33) + 1 : 3;
    const T whole = static_cast<T>((i % 128 - 50) * scale);
    return std::is_floating_point_v<T> ? whole / 4 : whole;
  }
};

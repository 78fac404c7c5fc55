// Expressions that a kernel evaluates, held against what the host makes of them.
#pragma once

#include <functional>
#include <initializer_list>
#include <numeric>
#include <optional>
#include <string_view>
#include <tuple>

#include "buffers.h"

// A number of any arithmetic type, with that type.
struct alignas(8) Answer {
  unsigned char bytes[8];
  int size, is_real;

  template <typename T>
  __host__ __device__ void set(T value) {
    static_assert(std::is_arithmetic_v<T>);
    *reinterpret_cast<T*>(bytes) = value;
    size = sizeof(T);
    is_real = std::is_floating_point_v<T>;
  }

  // The loosest bound that OpenCL gives a maths function is 16 ULP, and the host errs too.
  bool agrees_with(const Answer& right) const {
    if (size != right.size || is_real != right.is_real) return false;
    if (std::memcmp(bytes, right.bytes, size) == 0) return true;
    const double unit = std::ldexp(1, std::ilogb(right.real()) - (size == 4 ? 23 : 52));
    return is_real && std::isfinite(right.real()) && std::fabs(real() - right.real()) <= 20 * unit;
  }

  std::string words() const {
    if (size < 1 || size > 8) return "nothing";
    if (is_real) return probe::printed(size == 4 ? "%.9g as float" : "%.17g as double", real());
    unsigned long long bits = 0;
    std::memcpy(&bits, bytes, size);
    return probe::printed("%#llx of %d bytes", bits, size);
  }

 private:
  double real() const {
    float narrow;
    double wide;
    std::memcpy(&narrow, bytes, sizeof narrow);
    std::memcpy(&wide, bytes, sizeof wide);
    return size == 4 ? narrow : wide;
  }
};

// Thread `x` of 40, which is more than most warps, writes an answer for each of the `texts`.
template <typename Kernel>
bool evaluates_as(Kernel kernel, void (*on_host)(Answer*, int),
                  const std::vector<std::string>& texts) {
  constexpr int kThreads = 40;
  std::vector<int> inputs(kThreads);
  std::iota(inputs.begin(), inputs.end(), 0);
  const DeviceBuffer in(inputs), out(kThreads * texts.size() * sizeof(Answer));
  hipLaunchKernelGGL(kernel, dim3(1), dim3(kThreads), 0, nullptr, out.data<Answer>(),
                     in.data<const int>());
  const std::vector<Answer> got = out.read<Answer>();
  std::vector<Answer> right(texts.size());
  for (const int x : inputs) {
    on_host(right.data(), x);
    for (size_t i = 0; i < texts.size(); ++i) {
      const Answer& own = got[x * texts.size() + i];
      if (own.agrees_with(right[i])) continue;
      const std::string where = " from " + texts[i] + " for x = " + std::to_string(x);
      probe::agreed();  // Forgets the comparison within `agrees_with`, which says less.
      return probe::differed("", own.words() + where, right[i].words());
    }
  }
  return probe::agreed();
}

// Gives the builtin model kernels, which run on the host, one thread after another. The C library
// is their maths. KERNEL_FAULT names a fault of the few intrinsics here.
#pragma once

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdlib>
#include <cstring>

#define __global__
#define __device__
#define __host__

// The model's own dim3 has no constructor.
struct Shape {
  Shape(unsigned count = 1) : x(count) {}
  unsigned x;
};
#define dim3 Shape

inline dim3 threadIdx, blockIdx, blockDim, gridDim;

template <typename Kernel, typename... Arguments>
void hipLaunchKernelGGL(Kernel kernel, dim3 grid, dim3 block, size_t, hipStream_t,
                        Arguments... arguments) {
  gridDim = grid, blockDim = block;
  for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x) {
    for (threadIdx.x = 0; threadIdx.x < block.x; ++threadIdx.x) kernel(arguments...);
  }
}

inline bool has_fault(const char* name) {
  const char* chosen = std::getenv("KERNEL_FAULT");
  return chosen && std::strcmp(chosen, name) == 0;
}

inline unsigned __popc(unsigned x) { return __builtin_popcount(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : has_fault("clz-of-zero") ? 31 : 32; }
int __ffs(int);  // Nothing defines it.

inline float rsqrtf(float x) {
  const float right = 1 / std::sqrt(static_cast<double>(x));
  if (has_fault("other-zero") && std::isinf(x)) return -right;
  const int steps = has_fault("two-ulps") ? 2 : has_fault("three-ulps") ? 3 : 0;
  float result = right;
  for (int step = 0; step < steps && 300 < x && x < 900; ++step) result = std::nextafter(result, 9.f);
  return result;
}

// Gives the builtin model kernels whose threads run at once, with barriers and a vote.
// KERNEL_FAULT names a fault of the few intrinsics here.
#pragma once

#include <hip/hip_runtime.h>
#include <pthread.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#define __global__
#define __device__
#define __host__
#define __constant__
#define __shared__ static
#ifndef LACKS_NOINLINE
#define __noinline__
#endif

// The model's own dim3 has no constructor.
struct Shape {
  Shape(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned count() const { return x * y * z; }
  Shape at(unsigned i) const { return {i % x, i / x % y, i / x / y}; }
  unsigned x, y, z;
};
#define dim3 Shape

inline dim3 blockIdx, blockDim, gridDim;
inline thread_local dim3 threadIdx;
inline thread_local unsigned own_rank;
inline pthread_barrier_t block_barrier;
constexpr int warpSize = 32;

template <typename Kernel, typename... Arguments>
void hipLaunchKernelGGL(Kernel kernel, dim3 grid, dim3 block, size_t, hipStream_t,
                        Arguments... arguments) {
  gridDim = grid, blockDim = block;
  pthread_barrier_init(&block_barrier, nullptr, block.count());
  for (unsigned b = 0; b < grid.count(); ++b) {
    blockIdx = grid.at(b);
    std::vector<std::thread> threads;
    for (unsigned t = 0; t < block.count(); ++t)
      threads.emplace_back([&, t] { own_rank = t, threadIdx = block.at(t), kernel(arguments...); });
    for (std::thread& thread : threads) thread.join();
  }
}

inline bool has_fault(const char* name) {
  const char* chosen = std::getenv("KERNEL_FAULT");
  return chosen && std::strcmp(chosen, name) == 0;
}

inline void __syncthreads() { pthread_barrier_wait(&block_barrier); }
inline unsigned min(unsigned a, unsigned b) { return a < b ? a : b; }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __popc(unsigned x) { return __builtin_popcount(x) + has_fault("counts-one-more"); }

inline unsigned atomicAdd(unsigned* to, unsigned by) {
  return __atomic_fetch_add(to, by, __ATOMIC_RELAXED);
}

inline unsigned long long __ballot(int predicate) {
  static bool votes[1024];
  votes[own_rank] = predicate;
  __syncthreads();
  unsigned first = own_rank / warpSize * warpSize, end = min(first + warpSize, blockDim.count());
  if (has_fault("first-warp-only") && first > 0) end = first;
  if (has_fault("rows-as-warps") && blockDim.y > 1) end = min(end, first + blockDim.x);
  if (has_fault("needs-a-full-warp") && end - first < warpSize) end = first;
  unsigned long long mask = 0;
  for (unsigned t = first; t < end; ++t) mask |= 1ull * votes[t] << (t - first);
  __syncthreads();
  return mask;
}

#ifdef __OPTIMIZE__
inline int optimised() { return 1; }
#else
inline int optimised() { return 0; }
#endif

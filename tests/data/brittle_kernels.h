// Runs kernels on the host, like a driver for which one bad kernel breaks its whole unit.
static bool unit_is_broken = false;

inline unsigned __popc(unsigned bits) { return __builtin_popcount(bits); }

#define __global__
#define __device__
#define __host__
#define UNCOMPILABLE const bool broke_it = unit_is_broken = true;
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \
  (unit_is_broken ? void() : kernel(__VA_ARGS__))

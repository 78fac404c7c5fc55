// Runs kernels on the host, like a driver for which one bad kernel breaks its whole unit.
static bool unit_is_broken = false;

#define __global__
#define UNCOMPILABLE const bool broke_it = unit_is_broken = true;
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \
  (unit_is_broken ? void() : kernel(__VA_ARGS__))

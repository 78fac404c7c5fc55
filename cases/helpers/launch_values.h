// A kernel that reports its arguments and its extents, and the values that it is launched with.
#pragma once

#include <cstddef>
#include <functional>

#include "buffers.h"
#include "rtc.h"
#include "streams.h"

struct LongArgument {
  int words[751];
};

// The last thread of the launch reports. Its dynamic shared memory holds `shared_bytes`.
__global__ void report_launch(char tiny, long long* out, short small, double real,
                              LongArgument large, char last, unsigned shared_bytes) {
  extern __shared__ volatile unsigned char launch_room[];
  if (blockIdx.x + 1 != gridDim.x || threadIdx.x + 1 != blockDim.x) return;
  if (shared_bytes) launch_room[shared_bytes - 1] = 77;
  out[0] = tiny, out[1] = small, out[2] = real * 4, out[3] = large.words[0];
  out[4] = large.words[750], out[5] = last, out[6] = gridDim.x, out[7] = blockDim.x;
  out[8] = shared_bytes ? launch_room[shared_bytes - 1] : 77;
}

// `report_launch` as a code object, compiled once a process.
inline const std::string& report_launch_code() {
  static const std::string code = [] {
    Program program(R"(
      struct LongArgument { int words[751]; };
      extern "C" __global__ void report(char tiny, long long* out, short small, double real,
                                        LongArgument large, char last, unsigned shared_bytes) {
        extern __shared__ volatile unsigned char room[];
        if (blockIdx.x + 1 != gridDim.x || threadIdx.x + 1 != blockDim.x) return;
        if (shared_bytes) room[shared_bytes - 1] = 77;
        out[0] = tiny, out[1] = small, out[2] = real * 4, out[3] = large.words[0];
        out[4] = large.words[750], out[5] = last, out[6] = gridDim.x, out[7] = blockDim.x;
        out[8] = shared_bytes ? room[shared_bytes - 1] : 77;
      })");
    REQUIRE(hiprtcCompileProgram(program, 0, nullptr));
    return code_of(program);
  }();
  return code;
}

// One launch of that kernel. `packed` has its arguments as they lie in one buffer.
struct LaunchValues {
  dim3 grid, block;
  unsigned shared_bytes;
  struct Packed {
    char tiny;
    long long* out;
    short small;
    double real;
    LongArgument large;
    char last;
    unsigned shared_bytes;
  } packed{};
  size_t packed_size = offsetof(Packed, shared_bytes) + sizeof(unsigned);
  void* arguments[7] = {&packed.tiny,  &packed.out,  &packed.small,       &packed.real,
                        &packed.large, &packed.last, &packed.shared_bytes};
  void* extra[5] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                    &packed_size, HIP_LAUNCH_PARAM_END};

  hipKernelNodeParams node(const void* kernel) {
    hipKernelNodeParams parameters{};
    parameters.func = const_cast<void*>(kernel);
    parameters.gridDim = grid;
    parameters.blockDim = block;
    parameters.sharedMemBytes = shared_bytes;
    parameters.kernelParams = arguments;
    return parameters;
  }

  // The caller may reuse all this as soon as its call has returned.
  void spoil() {
    long long* const out = packed.out;
    packed = {};
    packed.out = out;
  }
};

// Has `launch` start the kernel on a held stream with each row of values, and then spoils those.
// Gives "none", or the first launch that saw something else.
inline std::string launch_values_miss(const std::function<void(LaunchValues&, hipStream_t)>& launch,
                                      const std::vector<std::array<unsigned, 3>>& rows) {
  const Stream stream;
  for (const auto& [blocks, threads, shared_bytes] : rows) {
    const DeviceBuffer out(9 * sizeof(long long));
    LaunchValues values{dim3(blocks), dim3(threads), shared_bytes};
    values.packed = {3, out.data<long long>(), -300, 2.25, {{11}}, 5, shared_bytes};
    values.packed.large.words[750] = 13;
    late(stream, [] {});
    launch(values, stream);
    values.spoil();
    REQUIRE(hipStreamSynchronize(stream));
    const std::vector<long long> expected{3, -300, 9, 11, 13, 5, blocks, threads, 77};
    const std::vector<long long> got = out.read<long long>();
    if (got == expected) continue;
    const bool has_arguments = std::equal(got.begin(), got.begin() + 6, expected.begin());
    return std::to_string(blocks) + " blocks of " + std::to_string(threads) + " threads with " +
           std::to_string(shared_bytes) + " shared bytes: " +
           (has_arguments ? "another launch was made" : "the arguments did not arrive");
  }
  return "none";
}

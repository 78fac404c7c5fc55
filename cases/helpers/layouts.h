// The places in a launch at which a kernel is tried: later warps and blocks, more dimensions, and
// a warp that is not full.
#pragma once

#include <optional>

#include "buffers.h"
#include "devices.h"

__device__ inline int threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

__device__ inline int thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline int block_in_grid() {
  return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__device__ inline int thread_in_grid() {
  return block_in_grid() * threads_in_block() + thread_in_block();
}

// The mask of the lanes that the caller's warp has.
__device__ inline unsigned long long lanes_of_own_warp() {
  const int left = threads_in_block() - thread_in_block() / warpSize * warpSize;
  return ~0ull >> (64 - (left < warpSize ? left : warpSize));
}

// Where a thread stands in its launch.
struct Seat {
  int in_grid, block, in_block, block_size, warp, lane, warp_size;

  // Those that its warp has, which are fewer at the end of a block.
  int lanes() const { return std::min(warp_size, block_size - warp * warp_size); }
  unsigned long long mask() const { return ~0ull >> (64 - lanes()); }
  int first_of_warp() const { return in_grid - lane; }
  int first_of_block() const { return in_grid - in_block; }

  template <typename T>
  std::vector<T> of_its_warp(const std::vector<T>& all) const {
    return {all.begin() + first_of_warp(), all.begin() + first_of_warp() + lanes()};
  }
};

// What an output holds where its thread wrote nothing.
template <typename T>
T preset() {
  T value;
  std::memcpy(&value, blank(sizeof value).data(), sizeof value);
  return value;
}

// An input that tells the threads apart.
inline int numbered(const Seat& seat) { return 100 + seat.in_grid; }

struct Layout {
  dim3 grid, block;

  int blocks() const { return grid.x * grid.y * grid.z; }
  int block_size() const { return block.x * block.y * block.z; }
  int threads() const { return blocks() * block_size(); }

  std::string words() const {
    const auto extents = [](dim3 size) {
      return std::to_string(size.x) + "x" + std::to_string(size.y) + "x" + std::to_string(size.z);
    };
    return extents(grid) + " blocks of " + extents(block);
  }

  std::vector<Seat> seats() const {
    const int size = block_size(), warp = properties_of(0).warpSize;
    std::vector<Seat> all;
    for (int i = 0; i < threads(); ++i)
      all.push_back({i, i / size, i % size, size, i % size / warp, i % size % warp, warp});
    return all;
  }

  // Runs `kernel(out, in, more...)`, with `input(seat)` for each thread. `expected(seat, inputs)`
  // gives that thread's output, or nothing if any will do.
  template <typename Kernel, typename Input, typename Expected, typename... More>
  bool gives(Kernel kernel, Input input, Expected expected, More... more) const {
    using In = decltype(input(Seat{}));
    using Out = typename decltype(std::optional(expected(Seat{}, std::vector<In>())))::value_type;
    const std::vector<Seat> all = seats();
    std::vector<In> inputs;
    for (const Seat& seat : all) inputs.push_back(input(seat));
    const DeviceBuffer in(inputs), out(inputs.size() * sizeof(Out));
    hipLaunchKernelGGL(kernel, grid, block, 0, nullptr, out.data<Out>(), in.data<const In>(),
                       more...);
    const std::vector<Out> got = out.read<Out>();
    std::vector<Out> right;
    for (const Seat& seat : all)
      right.push_back(std::optional<Out>(expected(seat, inputs)).value_or(got[seat.in_grid]));
    return probe::same(got, right, inputs, std::vector<std::string>(all.size(), words()));
  }
};

// The plainest comes first, so a failure says how far a function works. Each block is a multiple
// of eight threads, and at most 192.
inline std::vector<Layout> layouts() {
  const unsigned warp = std::max(properties_of(0).warpSize, 32);
  return {{dim3(3), dim3(3 * warp)},
          {dim3(2, 2), dim3(warp / 4, 8)},
          {dim3(1, 2, 2), dim3(4, 2, warp / 4)},
          {dim3(2), dim3(warp + 8)}};
}

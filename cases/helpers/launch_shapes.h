// A sweep over the shapes of grids and blocks.
#pragma once

#include "buffers.h"
#include "rtc.h"

// Each thread writes the launch's six extents, as digits, to a place of its own among `room`.
__global__ void mark_shape(int* out, int room) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int place =
      ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const int grid = gridDim.x * 100 + gridDim.y * 10 + gridDim.z;
  if (place < room) out[place] = grid * 1000 + blockDim.x * 100 + blockDim.y * 10 + blockDim.z;
}

// `mark_shape` as a code object, compiled once a process.
inline const std::string& mark_shape_code() {
  static const std::string code = [] {
    Program program(R"(
      extern "C" __global__ void mark(int* out, int room) {
        int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        int row = (block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y;
        int place = row * blockDim.x + threadIdx.x;
        int grid = gridDim.x * 100 + gridDim.y * 10 + gridDim.z;
        if (place < room) out[place] = grid * 1000 + blockDim.x * 100 + blockDim.y * 10 + blockDim.z;
      })");
    REQUIRE(hiprtcCompileProgram(program, 0, nullptr));
    return code_of(program);
  }();
  return code;
}

// Every launch in which each of the six extents is one or is greater. Runtimes take short cuts for
// launches that seem to have fewer dimensions. The case launches each with a kernel that marks it.
class LaunchShapes {
 public:
  struct Shape {
    dim3 grid, block;
    int* out;
    int room;
  };

  LaunchShapes() : out_(kShapes * kRoom * sizeof(int)) {
    for (int bits = 0; bits < kShapes; ++bits) {
      const auto extent = [&](int bit, unsigned greater) { return bits >> bit & 1 ? greater : 1; };
      // No two extents of the grid, of the block or of one axis are equal, so that a swap shows.
      shapes_.push_back({dim3(extent(0, 2), extent(1, 3), extent(2, 4)),
                         dim3(extent(3, 4), extent(4, 2), extent(5, 3)),
                         out_.data<int>() + bits * kRoom, kRoom});
    }
  }

  std::vector<Shape>& all() { return shapes_; }

  // Waits for the device. Gives "none", or the first launch whose threads were not those asked for.
  std::string first_miss() const {
    REQUIRE(hipDeviceSynchronize());
    const std::vector<int> got = out_.read<int>();
    for (int i = 0; i < kShapes; ++i) {
      const dim3 grid = shapes_[i].grid, block = shapes_[i].block;
      const int threads = grid.x * grid.y * grid.z * block.x * block.y * block.z;
      const int mark = digits(grid) * 1000 + digits(block);
      const auto first = got.begin() + i * kRoom;
      const auto right = std::count(first, first + threads, mark);
      const auto stray = std::count_if(first + threads, first + kRoom, [](int n) { return n > 0; });
      if (right == threads && stray == 0) continue;
      return "grid " + words(grid) + ", block " + words(block) + ": " + std::to_string(right) +
             " of " + std::to_string(threads) + " threads saw that, and " + std::to_string(stray) +
             " more ran";
    }
    return "none";
  }

 private:
  static constexpr int kShapes = 64, kRoom = 600;

  static int digits(dim3 size) { return size.x * 100 + size.y * 10 + size.z; }
  static std::string words(dim3 size) {
    return std::to_string(size.x) + " x " + std::to_string(size.y) + " x " + std::to_string(size.z);
  }

  DeviceBuffer out_;
  std::vector<Shape> shapes_;
};

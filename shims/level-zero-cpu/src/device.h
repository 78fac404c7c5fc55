// The one device: its limits and its clock. They are fixed, so that every machine gives one answer.
#pragma once

#include <cstdint>

struct _ze_device_handle_t {};

namespace cpu {

inline _ze_device_handle_t the_device;

constexpr uint64_t kMemoryBytes = uint64_t{4} << 30;
constexpr uint32_t kLocalMemoryBytes = 64 << 10;
constexpr uint32_t kMaxGroupSize = 1024;
constexpr uint32_t kMaxSubgroupSize = 32;
constexpr uint32_t kMaxPatternBytes = 128;
constexpr uint32_t kQueueCount = 4;  // In each group.
constexpr uint32_t kMaxImageSide = 8192;
constexpr uint32_t kMaxImageSide3D = 2048;

// The ordinals of the groups of queues. The second runs no kernels.
constexpr uint32_t kComputeGroup = 0, kCopyGroup = 1;

// As on Intel's GPUs, a tick is not a nanosecond, and the counters wrap.
constexpr uint64_t kNanosecondsPerTick = 80;
constexpr uint32_t kTimestampBits = 36;
constexpr uint32_t kKernelTimestampBits = 32;

// The low bits of the number of ticks since the driver was loaded.
uint64_t ticks(uint32_t bits);

}  // namespace cpu

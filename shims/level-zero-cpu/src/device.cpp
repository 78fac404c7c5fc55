// What the device says of itself.
#include "device.h"

#include <chrono>
#include <cstring>

#include "entry.h"
#include "opencl.h"

namespace cpu {
namespace {

using Clock = std::chrono::steady_clock;
const Clock::time_point loaded_at = Clock::now();

constexpr uint32_t kMegahertz = 1000;
// Of cl_ext_float_atomics, whose bits are those of Level Zero. Older headers lack the names.
constexpr cl_device_info kFloatAtomics = 0x4231, kDoubleAtomics = 0x4232;

void get(ze_driver_handle_t, uint32_t* count, ze_device_handle_t* devices) {
  if (negotiate(count, devices, 1)) *devices = &the_device;
}

void get_sub_devices(ze_device_handle_t, uint32_t* count, ze_device_handle_t*) {
  pointee(count) = 0;
}

void get_properties(ze_device_handle_t, ze_device_properties_t* out) {
  auto& device = cleared(out);
  device.type = ZE_DEVICE_TYPE_GPU;  // chipStar refuses a CPU.
  device.coreClockRate = kMegahertz;
  device.maxMemAllocSize = kMemoryBytes;
  device.maxHardwareContexts = 1 << 16;
  device.numSlices = device.numSubslicesPerSlice = 1;
  device.numEUsPerSubslice = 8;
  device.physicalEUSimdWidth = 8;
  device.numThreadsPerEU = kMaxGroupSize / device.numEUsPerSubslice;
  bool as_frequency = device.stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  device.timerResolution =
      as_frequency ? std::nano::den / kNanosecondsPerTick : kNanosecondsPerTick;
  device.timestampValidBits = kTimestampBits;
  device.kernelTimestampValidBits = kKernelTimestampBits;
  std::memcpy(device.uuid.id, "level-zero-cpu/0", sizeof device.uuid.id);
  std::strcpy(device.name, "Level Zero on the CPU");
}

void get_compute_properties(ze_device_handle_t, ze_device_compute_properties_t* out) {
  auto& compute = cleared(out);
  compute.maxTotalGroupSize = kMaxGroupSize;
  compute.maxGroupSizeX = compute.maxGroupSizeY = compute.maxGroupSizeZ = kMaxGroupSize;
  compute.maxGroupCountX = compute.maxGroupCountY = compute.maxGroupCountZ = UINT32_MAX;
  compute.maxSharedLocalMemory = kLocalMemoryBytes;
  for (uint32_t size = 8; size <= kMaxSubgroupSize; size *= 2) {
    compute.subGroupSizes[compute.numSubGroupSizes++] = size;
  }
}

void get_module_properties(ze_device_handle_t, ze_device_module_properties_t* out) {
  auto& module = cleared(out);
  module.spirvVersionSupported = ZE_MAKE_VERSION(1, 4);
  // The two interfaces give the bits of these flags the same meanings.
  module.fp32flags = device_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
  module.fp64flags = device_info<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG);
  module.flags = ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  if (module.fp64flags) module.flags |= ZE_DEVICE_MODULE_FLAG_FP64;
  module.maxArgumentsSize = device_info<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
  module.printfBufferSize = device_info<size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE);
  if (auto* atomics = extension<ze_float_atomic_ext_properties_t>(
          module.pNext, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES)) {
    cleared(atomics).fp32Flags = device_info<cl_bitfield>(kFloatAtomics);
    atomics->fp64Flags = device_info<cl_bitfield>(kDoubleAtomics);
  }
}

void get_queue_groups(ze_device_handle_t, uint32_t* count,
                      ze_command_queue_group_properties_t* out) {
  size_t wanted = negotiate(count, out, kCopyGroup + 1);
  for (size_t ordinal = 0; ordinal < wanted; ++ordinal) {
    auto& group = cleared(out + ordinal);
    group.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    if (ordinal == kComputeGroup) {
      group.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                     ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
    }
    group.maxMemoryFillPatternSize = kMaxPatternBytes;
    group.numQueues = kQueueCount;
  }
}

void get_memories(ze_device_handle_t, uint32_t* count, ze_device_memory_properties_t* out) {
  if (!negotiate(count, out, 1)) return;
  auto& memory = cleared(out);
  memory.maxClockRate = kMegahertz;
  memory.maxBusWidth = 64;
  memory.totalSize = kMemoryBytes;
  std::strcpy(memory.name, "The host's memory");
}

void get_memory_access(ze_device_handle_t, ze_device_memory_access_properties_t* out) {
  auto& access = cleared(out);
  access.hostAllocCapabilities = access.deviceAllocCapabilities =
      access.sharedSingleDeviceAllocCapabilities =
          ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
}

void get_caches(ze_device_handle_t, uint32_t* count, ze_device_cache_properties_t* out) {
  if (negotiate(count, out, 1)) cleared(out).cacheSize = 1 << 20;
}

void get_image_properties(ze_device_handle_t, ze_device_image_properties_t* out) {
  auto& images = cleared(out);
  images.maxImageDims1D = images.maxImageDims2D = kMaxImageSide;
  images.maxImageDims3D = kMaxImageSide3D;
  images.maxSamplers = device_info<cl_uint>(CL_DEVICE_MAX_SAMPLERS);
  images.maxReadImageArgs = device_info<cl_uint>(CL_DEVICE_MAX_READ_IMAGE_ARGS);
  images.maxWriteImageArgs = device_info<cl_uint>(CL_DEVICE_MAX_WRITE_IMAGE_ARGS);
}

void get_global_timestamps(ze_device_handle_t, uint64_t* host, uint64_t* device) {
  pointee(host) = std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
  pointee(device) = ticks(kTimestampBits);
}

}  // namespace

uint64_t ticks(uint32_t bits) {
  uint64_t all = (Clock::now() - loaded_at) / std::chrono::nanoseconds(kNanosecondsPerTick);
  return all % (uint64_t{1} << bits);
}

TABLE(Device, ze_device_dditable_t) {
  table.pfnGet = entry<get>;
  table.pfnGetSubDevices = entry<get_sub_devices>;
  table.pfnGetProperties = entry<get_properties>;
  table.pfnGetComputeProperties = entry<get_compute_properties>;
  table.pfnGetModuleProperties = entry<get_module_properties>;
  table.pfnGetCommandQueueGroupProperties = entry<get_queue_groups>;
  table.pfnGetMemoryProperties = entry<get_memories>;
  table.pfnGetMemoryAccessProperties = entry<get_memory_access>;
  table.pfnGetCacheProperties = entry<get_caches>;
  table.pfnGetImageProperties = entry<get_image_properties>;
  table.pfnGetGlobalTimestamps = entry<get_global_timestamps>;
}

}  // namespace cpu

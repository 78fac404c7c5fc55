// The commands that copy and fill memory. None touches it before the command runs.
#include <algorithm>
#include <cstring>

#include "device.h"
#include "list.h"

namespace cpu {
namespace {

ze_result_t copy(ze_command_list_handle_t list, void* to, const void* from, size_t size,
                 ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t* waits) {
  require(to && from, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  return append_work(list, {signal, wait_count, waits}, [=](cl_command_queue) {
    std::memmove(to, from, size);
    return CL_SUCCESS;
  });
}

ze_result_t fill(ze_command_list_handle_t list, void* to, const void* pattern, size_t pattern_size,
                 size_t size, ze_event_handle_t signal, uint32_t wait_count,
                 ze_event_handle_t* waits) {
  require(to && pattern, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  require(pattern_size && !(pattern_size & (pattern_size - 1)) && pattern_size <= kMaxPatternBytes,
          ZE_RESULT_ERROR_INVALID_SIZE);
  std::string kept(static_cast<const char*>(pattern), pattern_size);
  return append_work(list, {signal, wait_count, waits}, [=](cl_command_queue) {
    char* bytes = static_cast<char*>(to);
    for (size_t done = kept.copy(bytes, size); done < size; done *= 2) {
      std::memcpy(bytes + done, bytes, std::min(done, size - done));
    }
    return CL_SUCCESS;
  });
}

struct Rows {
  ze_copy_region_t region;
  size_t pitch, slice_pitch;

  // A depth of zero marks a region of two dimensions, for which the slice pitch is ignored.
  size_t offset(size_t y, size_t z) const {
    size_t slice = region.depth ? (region.originZ + z) * slice_pitch : 0;
    return slice + (region.originY + y) * pitch + region.originX;
  }
};

ze_result_t copy_region(ze_command_list_handle_t list, void* to, const ze_copy_region_t* to_region,
                        uint32_t to_pitch, uint32_t to_slice_pitch, const void* from,
                        const ze_copy_region_t* from_region, uint32_t from_pitch,
                        uint32_t from_slice_pitch, ze_event_handle_t signal, uint32_t wait_count,
                        ze_event_handle_t* waits) {
  require(to && from, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  Rows target{pointee(to_region), to_pitch, to_slice_pitch};
  Rows source{pointee(from_region), from_pitch, from_slice_pitch};
  require(to_region->width == from_region->width && to_region->height == from_region->height &&
              to_region->depth == from_region->depth,
          ZE_RESULT_ERROR_INVALID_ARGUMENT);
  return append_work(list, {signal, wait_count, waits}, [=](cl_command_queue) {
    for (size_t z = 0; z < std::max(source.region.depth, 1u); ++z) {
      for (size_t y = 0; y < source.region.height; ++y) {
        std::memmove(static_cast<char*>(to) + target.offset(y, z),
                     static_cast<const char*>(from) + source.offset(y, z), source.region.width);
      }
    }
    return CL_SUCCESS;
  });
}

}  // namespace

void add_copy_commands(ze_command_list_dditable_t& table) {
  table.pfnAppendMemoryCopy = entry<copy>;
  table.pfnAppendMemoryFill = entry<fill>;
  table.pfnAppendMemoryCopyRegion = entry<copy_region>;
  table.pfnAppendMemoryPrefetch = nothing_to_do;
  table.pfnAppendMemAdvise = nothing_to_do;
}

}  // namespace cpu

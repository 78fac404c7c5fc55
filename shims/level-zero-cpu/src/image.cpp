// Images of one to three dimensions, and samplers.
#include "image.h"

#include <array>

#include "device.h"
#include "list.h"

namespace cpu {
namespace {

struct Layout {
  ze_image_format_layout_t layout;
  cl_channel_order order;
  int channels;
  int bytes;  // Of one channel.
};

constexpr Layout kLayouts[] = {
    {ZE_IMAGE_FORMAT_LAYOUT_8, CL_R, 1, 1},
    {ZE_IMAGE_FORMAT_LAYOUT_16, CL_R, 1, 2},
    {ZE_IMAGE_FORMAT_LAYOUT_32, CL_R, 1, 4},
    {ZE_IMAGE_FORMAT_LAYOUT_8_8, CL_RG, 2, 1},
    {ZE_IMAGE_FORMAT_LAYOUT_16_16, CL_RG, 2, 2},
    {ZE_IMAGE_FORMAT_LAYOUT_32_32, CL_RG, 2, 4},
    {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, CL_RGBA, 4, 1},
    {ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16, CL_RGBA, 4, 2},
    {ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32, CL_RGBA, 4, 4},
};

// Zero, which OpenCL refuses, where it has no such type.
cl_channel_type channel_type(ze_image_format_type_t type, int bytes) {
  auto sized = [&](cl_channel_type one, cl_channel_type two, cl_channel_type four) {
    return bytes == 1 ? one : bytes == 2 ? two : four;
  };
  switch (type) {
    case ZE_IMAGE_FORMAT_TYPE_UINT:
      return sized(CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32);
    case ZE_IMAGE_FORMAT_TYPE_SINT:
      return sized(CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32);
    case ZE_IMAGE_FORMAT_TYPE_UNORM:
      return sized(CL_UNORM_INT8, CL_UNORM_INT16, 0);
    case ZE_IMAGE_FORMAT_TYPE_SNORM:
      return sized(CL_SNORM_INT8, CL_SNORM_INT16, 0);
    case ZE_IMAGE_FORMAT_TYPE_FLOAT:
      return sized(0, CL_HALF_FLOAT, CL_FLOAT);
    default:
      throw ZE_RESULT_ERROR_INVALID_ENUMERATION;
  }
}

cl_image_format opencl_format(const ze_image_format_t& format) {
  for (const Layout& known : kLayouts) {
    if (known.layout != format.layout) continue;
    // OpenCL cannot swizzle.
    const ze_image_format_swizzle_t sources[] = {format.x, format.y, format.z, format.w};
    for (int channel = 0; channel < known.channels; ++channel) {
      require(sources[channel] == ZE_IMAGE_FORMAT_SWIZZLE_R + channel,
              ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
    }
    return {known.order, channel_type(format.type, known.bytes)};
  }
  throw ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT;
}

void create_image(ze_context_handle_t, ze_device_handle_t device, const ze_image_desc_t* desc,
                  ze_image_handle_t* out) {
  object(device);
  require(pointee(desc).flags <= 0x3 && desc->type <= ZE_IMAGE_TYPE_BUFFER,
          ZE_RESULT_ERROR_INVALID_ENUMERATION);
  auto shape = [&]() -> cl_image_desc {
    if (desc->type == ZE_IMAGE_TYPE_1D) return {CL_MEM_OBJECT_IMAGE1D, desc->width, 1, 1};
    if (desc->type == ZE_IMAGE_TYPE_2D)
      return {CL_MEM_OBJECT_IMAGE2D, desc->width, desc->height, 1};
    require(desc->type == ZE_IMAGE_TYPE_3D, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
    return {CL_MEM_OBJECT_IMAGE3D, desc->width, desc->height, desc->depth};
  }();
  size_t limit = desc->type == ZE_IMAGE_TYPE_3D ? kMaxImageSide3D : kMaxImageSide;
  for (size_t side : {shape.image_width, shape.image_height, shape.image_depth}) {
    require(side && side <= limit, ZE_RESULT_ERROR_INVALID_SIZE);
  }
  cl_image_format format = opencl_format(desc->format);
  cl_int error;
  auto memory =
      share(clCreateImage(opencl().context, CL_MEM_READ_WRITE, &format, &shape, nullptr, &error),
            clReleaseMemObject);
  require(error != CL_IMAGE_FORMAT_NOT_SUPPORTED && error != CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
  require(!error, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  give(out, {memory,
             {0, 0, 0, uint32_t(shape.image_width), uint32_t(shape.image_height),
              uint32_t(shape.image_depth)}});
}

struct Box {
  Shared<cl_mem> memory;
  std::array<size_t, 3> origin, size;

  // It is no error to copy nothing, though it is in OpenCL.
  bool empty() const { return !size[0]; }
};

// A null region stands for the whole image.
Box box_in(ze_image_handle_t image, const ze_image_region_t* region) {
  const ze_image_region_t &whole = object(image).whole, &part = region ? *region : whole;
  Box box{image->memory,
          {part.originX, part.originY, part.originZ},
          {part.width, part.height, part.depth}};
  size_t limit[] = {whole.width, whole.height, whole.depth};
  for (int axis = 0; axis < 3; ++axis) {
    require((box.size[axis] || box.empty()) && box.origin[axis] + box.size[axis] <= limit[axis],
            ZE_RESULT_ERROR_INVALID_ARGUMENT);
  }
  return box;
}

// `enqueue` is clEnqueueWriteImage or clEnqueueReadImage.
template <typename Enqueue, typename Bytes>
ze_result_t transfer(Enqueue enqueue, ze_command_list_handle_t list, ze_image_handle_t image,
                     const ze_image_region_t* region, Bytes* bytes, Events events) {
  Box box = box_in(image, region);
  require(bytes, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  return append_work(list, events, [=](cl_command_queue queue) {
    if (box.empty()) return CL_SUCCESS;
    return enqueue(queue, box.memory.get(), CL_TRUE, box.origin.data(), box.size.data(), 0, 0,
                   bytes, 0, nullptr, nullptr);
  });
}

ze_result_t copy_from_memory(ze_command_list_handle_t list, ze_image_handle_t to, const void* from,
                             const ze_image_region_t* region, ze_event_handle_t signal,
                             uint32_t wait_count, ze_event_handle_t* waits) {
  return transfer(clEnqueueWriteImage, list, to, region, from, {signal, wait_count, waits});
}

ze_result_t copy_to_memory(ze_command_list_handle_t list, void* to, ze_image_handle_t from,
                           const ze_image_region_t* region, ze_event_handle_t signal,
                           uint32_t wait_count, ze_event_handle_t* waits) {
  return transfer(clEnqueueReadImage, list, from, region, to, {signal, wait_count, waits});
}

ze_result_t copy_region(ze_command_list_handle_t list, ze_image_handle_t to, ze_image_handle_t from,
                        const ze_image_region_t* to_region, const ze_image_region_t* from_region,
                        ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t* waits) {
  Box target = box_in(to, to_region), source = box_in(from, from_region);
  require(target.size == source.size, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  return append_work(list, {signal, wait_count, waits}, [=](cl_command_queue queue) {
    if (source.empty()) return CL_SUCCESS;
    cl_int error =
        clEnqueueCopyImage(queue, source.memory.get(), target.memory.get(), source.origin.data(),
                           target.origin.data(), source.size.data(), 0, nullptr, nullptr);
    return error ? error : clFinish(queue);
  });
}

ze_result_t copy_whole(ze_command_list_handle_t list, ze_image_handle_t to, ze_image_handle_t from,
                       ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t* waits) {
  return copy_region(list, to, from, nullptr, nullptr, signal, wait_count, waits);
}

void create_sampler(ze_context_handle_t, ze_device_handle_t device, const ze_sampler_desc_t* desc,
                    ze_sampler_handle_t* out) {
  object(device);
  require(pointee(desc).addressMode <= ZE_SAMPLER_ADDRESS_MODE_MIRROR &&
              desc->filterMode <= ZE_SAMPLER_FILTER_MODE_LINEAR,
          ZE_RESULT_ERROR_INVALID_ENUMERATION);
  // Both are in the order of Level Zero's enumerations.
  constexpr cl_addressing_mode kAddressing[] = {CL_ADDRESS_NONE, CL_ADDRESS_REPEAT,
                                                CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                                CL_ADDRESS_MIRRORED_REPEAT};
  constexpr cl_filter_mode kFilters[] = {CL_FILTER_NEAREST, CL_FILTER_LINEAR};
  const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                              desc->isNormalized != 0,
                                              CL_SAMPLER_ADDRESSING_MODE,
                                              kAddressing[desc->addressMode],
                                              CL_SAMPLER_FILTER_MODE,
                                              kFilters[desc->filterMode],
                                              0};
  auto sampler =
      share(clCreateSamplerWithProperties(opencl().context, properties, nullptr), clReleaseSampler);
  require(sampler != nullptr, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  give(out, {sampler});
}

}  // namespace

void add_image_commands(ze_command_list_dditable_t& table) {
  table.pfnAppendImageCopyFromMemory = entry<copy_from_memory>;
  table.pfnAppendImageCopyToMemory = entry<copy_to_memory>;
  table.pfnAppendImageCopy = entry<copy_whole>;
  table.pfnAppendImageCopyRegion = entry<copy_region>;
}

TABLE(Image, ze_image_dditable_t) {
  table.pfnCreate = entry<create_image>;
  table.pfnDestroy = entry<destroy<ze_image_handle_t>>;
}

TABLE(Sampler, ze_sampler_dditable_t) {
  table.pfnCreate = entry<create_sampler>;
  table.pfnDestroy = entry<destroy<ze_sampler_handle_t>>;
}

}  // namespace cpu

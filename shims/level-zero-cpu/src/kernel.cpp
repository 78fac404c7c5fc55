// Kernels: their arguments, and the command that launches them.
#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "device.h"
#include "image.h"
#include "list.h"
#include "module.h"

namespace cpu {

// Level Zero takes every argument as bytes. OpenCL must be told what they stand for.
struct Argument {
  enum Kind { kValue, kPointer, kLocal, kImage, kSampler } kind;
  bool is_set = false;
  size_t local_bytes = 0;
  std::shared_ptr<void> object{};  // An image or a sampler, which a launch keeps alive.
};

using Size3 = std::array<size_t, 3>;

}  // namespace cpu

struct _ze_kernel_handle_t {
  cpu::Shared<cl_kernel> kernel;
  std::string name;
  std::vector<cpu::Argument> arguments;
  size_t static_local_bytes;
  cpu::Size3 required_group_size;  // Zeros if any will do.
  cpu::Size3 group_size;
  ze_kernel_indirect_access_flags_t indirect_access;
};

namespace cpu {
namespace {

Argument::Kind kind_of(cl_kernel kernel, cl_uint index) {
  auto type = info<std::string>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  auto access = info<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  auto space = info<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  if (type == "sampler_t") return Argument::kSampler;
  if (access != CL_KERNEL_ARG_ACCESS_NONE) return Argument::kImage;
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return Argument::kLocal;
  return space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Argument::kValue : Argument::kPointer;
}

void create(ze_module_handle_t module, const ze_kernel_desc_t* desc, ze_kernel_handle_t* out) {
  _ze_kernel_handle_t made{};
  made.name = &pointee(pointee(desc).pKernelName);
  require(desc->flags <= 0x3, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  require(module->program != nullptr, ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED);
  auto& names = module->symbols.kernels;
  require(std::count(names.begin(), names.end(), made.name), ZE_RESULT_ERROR_INVALID_KERNEL_NAME);
  cl_kernel kernel = clCreateKernel(module->program.get(), desc->pKernelName, nullptr);
  require(kernel, ZE_RESULT_ERROR_UNKNOWN);
  made.kernel = share(kernel, clReleaseKernel);
  for (cl_uint i = 0; i < info<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS); ++i) {
    made.arguments.push_back({kind_of(kernel, i)});
  }
  made.static_local_bytes =
      info<cl_ulong>(clGetKernelWorkGroupInfo, kernel, opencl().device, CL_KERNEL_LOCAL_MEM_SIZE);
  made.required_group_size = info<Size3>(clGetKernelWorkGroupInfo, kernel, opencl().device,
                                         CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  made.group_size = made.required_group_size[0] ? made.required_group_size : Size3{1, 1, 1};
  give(out, std::move(made));
}

// A null value stands for a null argument, whatever its size.
template <typename Pointer>
Pointer pointer_in(const void* value, size_t size) {
  Pointer pointer = nullptr;
  require(!value || size == sizeof pointer, ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
  if (value) std::memcpy(&pointer, value, size);
  return pointer;
}

cl_int pass(cl_kernel kernel, cl_uint index, Argument& argument, size_t size, const void* value) {
  switch (argument.kind) {
    case Argument::kValue:
      return clSetKernelArg(kernel, index, size, value ? value : std::string(size, 0).data());
    case Argument::kPointer:
      return clSetKernelArgSVMPointer(kernel, index, pointer_in<void*>(value, size));
    case Argument::kLocal:
      argument.local_bytes = size;
      // OpenCL refuses a size of zero. The launch refuses one that is too large.
      return clSetKernelArg(kernel, index, std::clamp<size_t>(size, 1, kLocalMemoryBytes), nullptr);
    case Argument::kImage:
      argument.object = object(pointer_in<ze_image_handle_t>(value, size)).memory;
      break;
    case Argument::kSampler:
      argument.object = object(pointer_in<ze_sampler_handle_t>(value, size)).sampler;
      break;
  }
  void* handle = argument.object.get();
  return clSetKernelArg(kernel, index, sizeof handle, &handle);
}

void set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t size, const void* value) {
  require(index < kernel->arguments.size(), ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
  cl_int error = pass(kernel->kernel.get(), index, kernel->arguments[index], size, value);
  require(error != CL_INVALID_ARG_SIZE, ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
  require(!error, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  kernel->arguments[index].is_set = true;
}

void set_group_size(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  double threads = double(x) * y * z;  // An integer could overflow.
  const Size3 size{x, y, z}, &required = kernel->required_group_size;
  require(threads && threads <= kMaxGroupSize && (!required[0] || size == required),
          ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
  kernel->group_size = size;
}

void suggest_group_size(ze_kernel_handle_t kernel, uint32_t all_x, uint32_t all_y, uint32_t all_z,
                        uint32_t* x, uint32_t* y, uint32_t* z) {
  require(all_x && all_y && all_z, ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION);
  const Size3& required = kernel->required_group_size;
  Size3 size = required[0] ? required : Size3{std::gcd(all_x, kMaxGroupSize), 1, 1};
  pointee(x) = size[0];
  pointee(y) = size[1];
  pointee(z) = size[2];
}

void set_indirect_access(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
  require(flags <= 0x7, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  kernel->indirect_access = flags;
}

void get_indirect_access(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t* flags) {
  pointee(flags) = kernel->indirect_access;
}

void get_name(ze_kernel_handle_t kernel, size_t* size, char* out) {
  give_bytes(kernel->name + '\0', size, out);
}

void get_properties(ze_kernel_handle_t kernel, ze_kernel_properties_t* out) {
  auto& properties = cleared(out);
  properties.numKernelArgs = kernel->arguments.size();
  properties.requiredGroupSizeX = kernel->required_group_size[0];
  properties.requiredGroupSizeY = kernel->required_group_size[1];
  properties.requiredGroupSizeZ = kernel->required_group_size[2];
  properties.maxSubgroupSize = kMaxSubgroupSize;
  properties.maxNumSubgroups = kMaxGroupSize / kMaxSubgroupSize;
  properties.localMemSize = kernel->static_local_bytes;
}

ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                   const ze_group_count_t* groups, ze_event_handle_t signal, uint32_t wait_count,
                   ze_event_handle_t* waits) {
  require(list->group == kComputeGroup, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  // The launch takes the arguments and the group size as they are when it is appended.
  _ze_kernel_handle_t copy = object(kernel);
  size_t local_bytes = copy.static_local_bytes;
  for (const Argument& argument : copy.arguments) {
    require(argument.is_set, ZE_RESULT_ERROR_INVALID_ARGUMENT);
    local_bytes += std::min<size_t>(argument.local_bytes, UINT32_MAX);
  }
  require(local_bytes <= kLocalMemoryBytes, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  Size3 threads{pointee(groups).groupCountX * copy.group_size[0],
                groups->groupCountY * copy.group_size[1], groups->groupCountZ * copy.group_size[2]};
  copy.kernel = share(clCloneKernel(kernel->kernel.get(), nullptr), clReleaseKernel);
  require(copy.kernel != nullptr, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
  return append_work(list, {signal, wait_count, waits}, [=](cl_command_queue queue) {
    if (!threads[0] || !threads[1] || !threads[2]) return CL_SUCCESS;
    cl_int error = clEnqueueNDRangeKernel(queue, copy.kernel.get(), 3, nullptr, threads.data(),
                                          copy.group_size.data(), 0, nullptr, nullptr);
    return error ? error : clFinish(queue);
  });
}

// OpenCL does not promise that two groups run at once, so only one can cooperate.
void suggest_cooperative_groups(ze_kernel_handle_t, uint32_t* count) { pointee(count) = 1; }

ze_result_t launch_cooperative(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                               const ze_group_count_t* groups, ze_event_handle_t signal,
                               uint32_t wait_count, ze_event_handle_t* waits) {
  auto [x, y, z] = pointee(groups);
  require(std::max({x, y, z}) <= 1, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  return launch(list, kernel, groups, signal, wait_count, waits);
}

}  // namespace

void add_launch_commands(ze_command_list_dditable_t& table) {
  table.pfnAppendLaunchKernel = entry<launch>;
  table.pfnAppendLaunchCooperativeKernel = entry<launch_cooperative>;
}

TABLE(Kernel, ze_kernel_dditable_t) {
  table.pfnCreate = entry<create>;
  table.pfnDestroy = entry<destroy<ze_kernel_handle_t>>;
  table.pfnSetArgumentValue = entry<set_argument>;
  table.pfnSetGroupSize = entry<set_group_size>;
  table.pfnSuggestGroupSize = entry<suggest_group_size>;
  table.pfnSuggestMaxCooperativeGroupCount = entry<suggest_cooperative_groups>;
  table.pfnSetIndirectAccess = entry<set_indirect_access>;
  table.pfnGetIndirectAccess = entry<get_indirect_access>;
  table.pfnGetName = entry<get_name>;
  table.pfnGetProperties = entry<get_properties>;
}

}  // namespace cpu

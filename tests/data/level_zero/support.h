// Short ways to make Level Zero's objects. Each check is a process of its own, and frees nothing.
#pragma once

#include <dlfcn.h>
#include <level_zero/ze_api.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <string>

#define EXPECT(...)       \
  ((__VA_ARGS__) ? void() \
                 : (std::printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__), std::exit(1)))
#define OK(...) EXPECT((__VA_ARGS__) == ZE_RESULT_SUCCESS)
#define REFUSED(error, ...) EXPECT((__VA_ARGS__) == ZE_RESULT_ERROR_##error)

inline std::map<std::string, void (*)()> checks;
#define CHECK(name)                                                 \
  void name();                                                      \
  const bool name##_is_listed = checks.emplace(#name, name).second; \
  void name()

constexpr uint64_t kForEver = UINT64_MAX;

inline ze_driver_handle_t driver;
inline ze_device_handle_t device;
inline ze_context_handle_t context;

inline void open_device() {
  uint32_t one = 1;
  ze_context_desc_t desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  OK(zeInit(0));
  OK(zeDriverGet(&one, &driver));
  OK(zeDeviceGet(driver, &one, &device));
  OK(zeContextCreate(driver, &desc, &context));
}

// Fills a table as a loader of that version would, since the installed one may be too old.
inline ze_result_t get_table(const char* getter, uint32_t version, void* table) {
  void* library = dlopen(std::getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW);
  return reinterpret_cast<ze_result_t (*)(uint32_t, void*)>(dlsym(library, getter))(version, table);
}

inline ze_result_t allocate(size_t size, size_t alignment, void** pointer) {
  ze_device_mem_alloc_desc_t desc{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  return zeMemAllocDevice(context, &desc, size, alignment, device, pointer);
}

inline int* host_ints(std::initializer_list<int> values) {
  ze_host_mem_alloc_desc_t desc{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void* pointer;
  OK(zeMemAllocHost(context, &desc, values.size() * sizeof(int), 0, &pointer));
  return std::copy(values.begin(), values.end(), static_cast<int*>(pointer)) - values.size();
}

inline ze_event_handle_t new_event(ze_event_pool_flags_t flags = 0) {
  ze_event_pool_desc_t pool_desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                                 flags | ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
  ze_event_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, ZE_EVENT_SCOPE_FLAG_HOST};
  ze_event_pool_handle_t pool;
  ze_event_handle_t event;
  OK(zeEventPoolCreate(context, &pool_desc, 0, nullptr, &pool));
  OK(zeEventCreate(pool, &desc, &event));
  return event;
}

inline ze_command_list_handle_t new_list(ze_command_list_flags_t flags = 0, uint32_t group = 0) {
  ze_command_list_desc_t desc{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, nullptr, group, flags};
  ze_command_list_handle_t list;
  OK(zeCommandListCreate(context, device, &desc, &list));
  return list;
}

inline ze_command_list_handle_t new_immediate(
    ze_command_queue_mode_t mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
    ze_command_queue_flags_t flags = 0) {
  ze_command_queue_desc_t desc{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr, 0, 0, flags, mode};
  ze_command_list_handle_t list;
  OK(zeCommandListCreateImmediate(context, device, &desc, &list));
  return list;
}

inline ze_command_queue_handle_t new_queue(uint32_t group = 0) {
  ze_command_queue_desc_t desc{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr, group};
  ze_command_queue_handle_t queue;
  OK(zeCommandQueueCreate(context, device, &desc, &queue));
  return queue;
}

inline void run(ze_command_list_handle_t list, ze_command_queue_handle_t queue = new_queue()) {
  OK(zeCommandListClose(list));
  OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
  OK(zeCommandQueueSynchronize(queue, kForEver));
}

inline void append_store(ze_command_list_handle_t list, int* to, int value,
                         ze_event_handle_t signal = nullptr, ze_event_handle_t wait = nullptr) {
  OK(zeCommandListAppendMemoryFill(list, to, &value, sizeof value, sizeof value, signal,
                                   wait ? 1 : 0, &wait));
}

// Of two by two pixels, each one int.
inline ze_image_handle_t new_image() {
  ze_image_desc_t desc{ZE_STRUCTURE_TYPE_IMAGE_DESC};
  desc.type = ZE_IMAGE_TYPE_2D;
  desc.format = {ZE_IMAGE_FORMAT_LAYOUT_32, ZE_IMAGE_FORMAT_TYPE_SINT};
  desc.width = desc.height = 2;
  ze_image_handle_t image;
  OK(zeImageCreate(context, device, &desc, &image));
  return image;
}

// Of a .cl file beside this one, in the working directory.
inline std::string spirv(const std::string& name) {
  std::ifstream file(name + ".spv", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline ze_module_desc_t describe(const std::string& binary, const char* flags = nullptr) {
  return {ZE_STRUCTURE_TYPE_MODULE_DESC,
          nullptr,
          ZE_MODULE_FORMAT_IL_SPIRV,
          binary.size(),
          reinterpret_cast<const uint8_t*>(binary.data()),
          flags};
}

inline ze_module_handle_t new_module(const ze_module_desc_t& desc) {
  ze_module_handle_t module;
  OK(zeModuleCreate(context, device, &desc, &module, nullptr));
  return module;
}

inline ze_result_t create_kernel(ze_module_handle_t module, const char* name,
                                 ze_kernel_handle_t* kernel) {
  ze_kernel_desc_t desc{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, name};
  return zeKernelCreate(module, &desc, kernel);
}

inline ze_kernel_handle_t new_kernel(
    const char* name, ze_module_handle_t module = new_module(describe(spirv("kernels")))) {
  ze_kernel_handle_t kernel;
  OK(create_kernel(module, name, &kernel));
  return kernel;
}

template <typename... Arguments>
void append_launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, uint32_t groups,
                   Arguments... arguments) {
  uint32_t index = 0;
  for (ze_result_t result :
       {zeKernelSetArgumentValue(kernel, index++, sizeof arguments, &arguments)...})
    OK(result);
  ze_group_count_t count{groups, 1, 1};
  OK(zeCommandListAppendLaunchKernel(list, kernel, &count, nullptr, 0, nullptr));
}

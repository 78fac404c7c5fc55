// Runs the one check that its argument names.
#include <level_zero/ze_ddi.h>
#include <level_zero/zes_api.h>

#include <chrono>
#include <cstring>
#include <thread>

#include "support.h"

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Older headers lack them.
constexpr ze_command_queue_flags_t kInOrderQueue = ZE_BIT(1);
constexpr ze_command_list_flags_t kInOrderList = ZE_BIT(3);
constexpr ze_event_pool_flags_t kMappedTimestamps = ZE_BIT(3);
constexpr ze_host_mem_alloc_flags_t kReadOnly = ZE_BIT(4);

CHECK(what_is_not_implemented_is_unsupported) {
  void* pointer = host_ints({0});
  ze_ipc_mem_handle_t shared;
  uint32_t count = 0;
  REFUSED(UNSUPPORTED_FEATURE, zeMemGetIpcHandle(context, pointer, &shared));
  REFUSED(UNSUPPORTED_FEATURE, zeVirtualMemReserve(context, nullptr, 1 << 16, &pointer));
  REFUSED(UNSUPPORTED_FEATURE, zeDriverGetExtensionFunctionAddress(driver, "zexNone", &pointer));
  EXPECT(zesDeviceEnumFans(device, &count, nullptr) != ZE_RESULT_SUCCESS);
}

CHECK(bad_arguments_are_refused) {
  int* value = host_ints({0});
  auto list = new_list();
  REFUSED(INVALID_NULL_HANDLE, zeEventHostSignal(nullptr));
  REFUSED(INVALID_NULL_POINTER, zeDeviceGetProperties(device, nullptr));
  REFUSED(INVALID_NULL_POINTER,
          zeCommandListAppendMemoryCopy(list, nullptr, value, 4, nullptr, 0, nullptr));
  REFUSED(INVALID_SIZE, zeCommandListAppendBarrier(list, nullptr, 1, nullptr));
  REFUSED(INVALID_SIZE,
          zeCommandListAppendMemoryFill(list, value, value, 3, 3, nullptr, 0, nullptr));
  REFUSED(INVALID_ARGUMENT, zeCommandQueueExecuteCommandLists(new_queue(), 1, &list, nullptr));
  list = new_immediate();
  REFUSED(INVALID_COMMAND_LIST_TYPE,
          zeCommandQueueExecuteCommandLists(new_queue(), 1, &list, nullptr));
}

CHECK(memory_is_aligned_as_asked_and_no_better) {
  auto alignment_given = [](size_t asked) {
    void* pointer;
    OK(allocate(100, asked, &pointer));
    auto address = reinterpret_cast<uintptr_t>(pointer);
    return address & -address;
  };
  for (size_t asked : {1, 8, 256, 1 << 16}) EXPECT(alignment_given(asked) == asked);
  EXPECT(alignment_given(0) == 128);
}

CHECK(fresh_memory_is_not_zero) {
  void* fresh;
  int* seen = host_ints({0});
  OK(allocate(4, 0, &fresh));
  auto list = new_list();
  OK(zeCommandListAppendMemoryCopy(list, seen, fresh, 4, nullptr, 0, nullptr));
  run(list);
  EXPECT(*seen != 0);
}

CHECK(memory_runs_out_and_comes_back) {
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  OK(zeDeviceGetProperties(device, &properties));
  void *all, *more;
  REFUSED(UNSUPPORTED_SIZE, allocate(0, 0, &all));
  REFUSED(UNSUPPORTED_SIZE, allocate(properties.maxMemAllocSize + 1, 0, &all));
  REFUSED(UNSUPPORTED_ALIGNMENT, allocate(1, 3, &all));
  OK(allocate(properties.maxMemAllocSize, 0, &all));
  REFUSED(OUT_OF_DEVICE_MEMORY, allocate(1, 0, &more));
  OK(zeMemFree(context, all));
  REFUSED(INVALID_ARGUMENT, zeMemFree(context, all));
  OK(allocate(1, 0, &more));
}

CHECK(host_memory_may_be_asked_for_as_read_only) {
  ze_host_mem_alloc_desc_t desc{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, nullptr, kReadOnly};
  void* pointer;
  OK(zeMemAllocHost(context, &desc, 1, 0, &pointer));
  desc.flags = kReadOnly << 1;
  REFUSED(INVALID_ENUMERATION, zeMemAllocHost(context, &desc, 1, 0, &pointer));
}

CHECK(an_inner_pointer_finds_its_allocation) {
  int* values = host_ints({1, 2, 3});
  void* base;
  size_t size;
  OK(zeMemGetAddressRange(context, values + 2, &base, &size));
  EXPECT(base == values && size == 3 * sizeof(int));
  ze_memory_allocation_properties_t properties{ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  OK(zeMemGetAllocProperties(context, values + 2, &properties, nullptr));
  EXPECT(properties.type == ZE_MEMORY_TYPE_HOST);
  OK(zeMemGetAllocProperties(context, values + 3, &properties, nullptr));
  EXPECT(properties.type == ZE_MEMORY_TYPE_UNKNOWN);
}

CHECK(fills_and_regions_touch_only_their_bytes) {
  char filled[] = "........", copied[] = "......";
  ze_copy_region_t from{1, 0, 0, 2, 2, 0}, to{0, 0, 0, 2, 2, 0};
  auto list = new_immediate(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  OK(zeCommandListAppendMemoryFill(list, filled, "ab", 2, 6, nullptr, 0, nullptr));
  OK(zeCommandListAppendMemoryCopyRegion(list, copied, &to, 3, 0, filled, &from, 4, 0, nullptr, 0,
                                         nullptr));
  EXPECT(filled == std::string("ababab..") && copied == std::string("ba.b.."));
}

// What is left of storing 1 and then 2, with this between the two.
template <typename Between>
int after_two_stores(Between between, ze_command_list_handle_t list = new_list()) {
  int* value = host_ints({0});
  auto first_is_done = new_event();
  append_store(list, value, 1, first_is_done);
  between(list, first_is_done);
  append_store(list, value, 2);
  run(list);
  return *value;
}

CHECK(commands_that_nothing_orders_complete_in_reverse) {
  EXPECT(after_two_stores([](auto, auto) {}) == 1);
}

CHECK(barriers_events_and_in_order_lists_order_commands) {
  EXPECT(after_two_stores([](auto list, auto) {
           OK(zeCommandListAppendBarrier(list, nullptr, 0, nullptr));
         }) == 2);
  EXPECT(after_two_stores([](auto list, auto done) {
           OK(zeCommandListAppendWaitOnEvents(list, 1, &done));
         }) == 2);
  EXPECT(after_two_stores(
             [](auto list, auto) { OK(zeCommandListAppendSignalEvent(list, new_event())); }) == 2);
  EXPECT(after_two_stores([](auto, auto) {}, new_list(kInOrderList)) == 2);
}

CHECK(a_barrier_with_events_waits_for_them_alone) {
  auto other = new_event();
  OK(zeEventHostSignal(other));
  EXPECT(after_two_stores([&](auto list, auto) {
           OK(zeCommandListAppendBarrier(list, nullptr, 1, &other));
         }) == 1);
}

CHECK(an_immediate_list_is_in_order_only_if_asked) {
  for (ze_command_queue_flags_t flags : {0u, kInOrderQueue}) {
    int* value = host_ints({0});
    auto list = new_immediate(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, flags);
    auto gate = new_event(), done = new_event();
    append_store(list, value, 1, nullptr, gate);
    append_store(list, value, 2);
    OK(zeCommandListAppendBarrier(list, done, 0, nullptr));
    OK(zeEventHostSignal(gate));
    OK(zeEventHostSynchronize(done, kForEver));
    EXPECT(*value == (flags ? 2 : 1));
  }
}

CHECK(commands_start_in_order_and_timeouts_expire) {
  auto list = new_immediate();
  auto gate = new_event(), later = new_event();
  append_store(list, host_ints({0}), 1, nullptr, gate);
  append_store(list, host_ints({0}), 2, later);
  auto start = Clock::now();
  EXPECT(zeEventHostSynchronize(later, 100'000'000) == ZE_RESULT_NOT_READY);
  EXPECT(Clock::now() - start >= 100ms);
  OK(zeEventHostSignal(gate));
  OK(zeEventHostSynchronize(later, kForEver));
}

CHECK(work_is_held_back_but_not_for_ever) {
  auto done = new_event();
  auto start = Clock::now();
  append_store(new_immediate(), host_ints({0}), 1, done);
  while (zeEventQueryStatus(done) == ZE_RESULT_NOT_READY) std::this_thread::sleep_for(1ms);
  EXPECT(Clock::now() - start >= 20ms);
}

CHECK(work_that_is_awaited_is_not_held_back) {
  auto list = new_immediate();
  auto fastest = Clock::duration::max();
  for (int attempt = 0; attempt < 50; ++attempt) {
    auto done = new_event();
    auto start = Clock::now();
    append_store(list, host_ints({0}), 1, done);
    OK(zeEventHostSynchronize(done, kForEver));
    fastest = std::min(fastest, Clock::now() - start);
  }
  EXPECT(fastest < 20ms);
}

CHECK(what_a_command_needs_cannot_be_destroyed) {
  auto queue = new_queue();
  auto list = new_list();
  auto gate = new_event();
  ze_fence_desc_t desc{ZE_STRUCTURE_TYPE_FENCE_DESC};
  ze_fence_handle_t fence;
  OK(zeFenceCreate(queue, &desc, &fence));
  append_store(list, host_ints({0}), 1, nullptr, gate);
  OK(zeCommandListClose(list));
  REFUSED(INVALID_SYNCHRONIZATION_OBJECT,
          zeCommandQueueExecuteCommandLists(new_queue(), 1, &list, fence));
  OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
  EXPECT(zeFenceQueryStatus(fence) == ZE_RESULT_NOT_READY);
  REFUSED(HANDLE_OBJECT_IN_USE, zeEventDestroy(gate));
  REFUSED(HANDLE_OBJECT_IN_USE, zeFenceDestroy(fence));
  REFUSED(HANDLE_OBJECT_IN_USE, zeCommandQueueDestroy(queue));
  OK(zeEventHostSignal(gate));
  OK(zeFenceHostSynchronize(fence, kForEver));
  OK(zeEventDestroy(gate));
  OK(zeFenceDestroy(fence));
  OK(zeCommandQueueDestroy(queue));
}

CHECK(a_newer_loader_can_synchronize_an_immediate_list) {
  using Synchronize = ze_result_t (*)(ze_command_list_handle_t, uint64_t);
  constexpr int kPlace = 28;
  Synchronize table[100] = {};
  OK(get_table("zeGetCommandListProcAddrTable", ZE_MAKE_VERSION(1, 5), table));
  EXPECT(!table[kPlace]);
  OK(get_table("zeGetCommandListProcAddrTable", ZE_MAKE_VERSION(1, 6), table));
  int* value = host_ints({0});
  auto list = new_immediate();
  auto gate = new_event();
  append_store(list, value, 1, nullptr, gate);
  EXPECT(table[kPlace](list, 0) == ZE_RESULT_NOT_READY);
  OK(zeEventHostSignal(gate));
  OK(table[kPlace](list, kForEver));
  EXPECT(*value == 1);
}

CHECK(an_immediate_list_runs_recorded_lists_between_events) {
  using Append = ze_result_t (*)(ze_command_list_handle_t, uint32_t, ze_command_list_handle_t*,
                                 ze_event_handle_t, uint32_t, ze_event_handle_t*);
  Append table[100] = {};
  OK(get_table("zeGetCommandListExpProcAddrTable", ZE_MAKE_VERSION(1, 9), table));
  int* value = host_ints({0});
  auto recorded = new_list();
  auto gate = new_event(), done = new_event();
  append_store(recorded, value, 1);
  OK(zeCommandListClose(recorded));
  REFUSED(INVALID_ARGUMENT, table[1](new_list(), 1, &recorded, done, 1, &gate));
  OK(table[1](new_immediate(), 1, &recorded, done, 1, &gate));
  EXPECT(zeEventHostSynchronize(done, 50'000'000) == ZE_RESULT_NOT_READY && *value == 0);
  OK(zeEventHostSignal(gate));
  OK(zeEventHostSynchronize(done, kForEver));
  EXPECT(*value == 1);
}

CHECK(the_second_group_of_queues_only_copies) {
  ze_command_queue_group_properties_t groups[2] = {};
  uint32_t count = 2;
  OK(zeDeviceGetCommandQueueGroupProperties(device, &count, groups));
  EXPECT(count == 2 && groups[1].flags == ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY);
  int* value = host_ints({0});
  auto list = new_list(0, 1);
  auto kernel = new_kernel("store");
  append_launch(new_list(), kernel, 1, value, 2);
  ze_group_count_t one{1, 1, 1};
  REFUSED(INVALID_ARGUMENT,
          zeCommandListAppendLaunchKernel(list, kernel, &one, nullptr, 0, nullptr));
  append_store(list, value, 1);
  run(list, new_queue(1));
  EXPECT(*value == 1);
  REFUSED(INVALID_COMMAND_LIST_TYPE,
          zeCommandQueueExecuteCommandLists(new_queue(), 1, &list, nullptr));
}

CHECK(both_kinds_of_timestamp_pool_keep_times) {
  auto query = [](ze_event_pool_flags_t flags) {
    auto done = new_event(flags);
    append_store(new_immediate(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS), host_ints({0}), 1, done);
    ze_kernel_timestamp_result_t times;
    return zeEventQueryKernelTimestamp(done, &times);
  };
  OK(query(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP));
  OK(query(kMappedTimestamps));
  REFUSED(INVALID_SYNCHRONIZATION_OBJECT, query(0));
}

CHECK(timestamps_count_ticks_of_the_stated_length) {
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  OK(zeDeviceGetProperties(device, &properties));
  auto list = new_immediate(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  uint64_t first, second;
  auto start = Clock::now();
  OK(zeCommandListAppendWriteGlobalTimestamp(list, &first, nullptr, 0, nullptr));
  std::this_thread::sleep_for(50ms);
  OK(zeCommandListAppendWriteGlobalTimestamp(list, &second, nullptr, 0, nullptr));
  std::chrono::nanoseconds measured((second - first) * properties.timerResolution);
  EXPECT(properties.timerResolution > 1 && measured > 49ms &&
         measured < Clock::now() - start + 1ms);
}

CHECK(a_launch_keeps_the_arguments_that_it_was_appended_with) {
  auto kernel = new_kernel("store");
  int* values = host_ints({0, 0, 0, 0, 0, 0});
  auto list = new_list();
  OK(zeKernelSetGroupSize(kernel, 2, 1, 1));
  append_launch(list, kernel, 2, values, 7);
  OK(zeKernelSetGroupSize(kernel, 1, 1, 1));
  append_launch(list, kernel, 1, values + 4, 8);
  run(list);
  EXPECT(values[0] == 7 && values[3] == 7 && values[4] == 8 && values[5] == 0);
}

CHECK(only_one_group_can_cooperate) {
  auto kernel = new_kernel("store");
  int* value = host_ints({0});
  append_launch(new_list(), kernel, 1, value, 7);
  ze_group_count_t most{0, 1, 1}, more{1, 2, 1};
  OK(zeKernelSuggestMaxCooperativeGroupCount(kernel, &most.groupCountX));
  auto list = new_list();
  REFUSED(INVALID_ARGUMENT,
          zeCommandListAppendLaunchCooperativeKernel(list, kernel, &more, nullptr, 0, nullptr));
  OK(zeCommandListAppendLaunchCooperativeKernel(list, kernel, &most, nullptr, 0, nullptr));
  run(list);
  EXPECT(*value == 7);
}

CHECK(local_memory_is_shared_by_a_group_and_limited) {
  auto kernel = new_kernel("reverse");
  int* values = host_ints({1, 2, 3});
  auto list = new_list();
  OK(zeKernelSetGroupSize(kernel, 3, 1, 1));
  OK(zeKernelSetArgumentValue(kernel, 1, 3 * sizeof(int), nullptr));
  append_launch(list, kernel, 1, values);
  ze_group_count_t one{1, 1, 1};
  OK(zeKernelSetArgumentValue(kernel, 1, 1 << 20, nullptr));
  REFUSED(OUT_OF_DEVICE_MEMORY,
          zeCommandListAppendLaunchKernel(list, kernel, &one, nullptr, 0, nullptr));
  run(list);
  EXPECT(values[0] == 3 && values[2] == 1);
}

CHECK(wrong_uses_of_a_kernel_are_refused) {
  auto module = new_module(describe(spirv("kernels")));
  auto kernel = new_kernel("store", module);
  int64_t wide = 0;
  REFUSED(INVALID_KERNEL_ARGUMENT_INDEX, zeKernelSetArgumentValue(kernel, 2, 8, &wide));
  REFUSED(INVALID_KERNEL_ARGUMENT_SIZE, zeKernelSetArgumentValue(kernel, 1, 8, &wide));
  REFUSED(INVALID_KERNEL_ARGUMENT_SIZE, zeKernelSetArgumentValue(kernel, 0, 4, &wide));
  REFUSED(INVALID_GROUP_SIZE_DIMENSION, zeKernelSetGroupSize(kernel, 1024, 2, 1));
  REFUSED(INVALID_KERNEL_NAME, create_kernel(module, "absent", &kernel));
}

CHECK(a_kernel_samples_an_image) {
  ze_sampler_desc_t clamping{ZE_STRUCTURE_TYPE_SAMPLER_DESC, nullptr,
                             ZE_SAMPLER_ADDRESS_MODE_CLAMP};
  auto image = new_image();
  ze_sampler_handle_t sampler;
  OK(zeSamplerCreate(context, device, &clamping, &sampler));
  int* seen = host_ints({0});
  auto list = new_list(kInOrderList);
  OK(zeCommandListAppendImageCopyFromMemory(list, image, host_ints({1, 2, 3, 4}), nullptr, nullptr,
                                            0, nullptr));
  append_launch(list, new_kernel("look_up"), 1, seen, image, sampler);
  run(list);
  EXPECT(*seen == 4);
}

CHECK(images_are_copied_whole_or_by_region) {
  auto first = new_image(), second = new_image();
  ze_image_region_t top{0, 0, 0, 2, 1, 1}, bottom{0, 1, 0, 2, 1, 1};
  int* pixels = host_ints({1, 2, 3, 4});
  auto list = new_list(kInOrderList);
  OK(zeCommandListAppendImageCopyFromMemory(list, first, pixels, nullptr, nullptr, 0, nullptr));
  OK(zeCommandListAppendImageCopy(list, second, first, nullptr, 0, nullptr));
  OK(zeCommandListAppendImageCopyRegion(list, second, first, &top, &bottom, nullptr, 0, nullptr));
  REFUSED(INVALID_ARGUMENT, zeCommandListAppendImageCopyRegion(list, second, first, &top, nullptr,
                                                               nullptr, 0, nullptr));
  OK(zeCommandListAppendImageCopyToMemory(list, pixels, second, nullptr, nullptr, 0, nullptr));
  run(list);
  EXPECT(pixels[0] == 3 && pixels[1] == 4 && pixels[2] == 3 && pixels[3] == 4);
}

CHECK(an_empty_region_copies_nothing_but_signals) {
  ze_image_region_t empty{};
  int* pixel = host_ints({7});
  auto list = new_list();
  auto done = new_event();
  OK(zeCommandListAppendImageCopyToMemory(list, pixel, new_image(), &empty, done, 0, nullptr));
  OK(zeCommandListAppendImageCopyRegion(list, new_image(), new_image(), &empty, &empty, nullptr, 0,
                                        nullptr));
  run(list);
  OK(zeEventQueryStatus(done));
  EXPECT(*pixel == 7);
}

std::string log_of_failure(const ze_module_desc_t& desc) {
  ze_module_handle_t module;
  ze_module_build_log_handle_t log;
  REFUSED(MODULE_BUILD_FAILURE, zeModuleCreate(context, device, &desc, &module, &log));
  size_t size;
  OK(zeModuleBuildLogGetString(log, &size, nullptr));
  std::string text(size, 'x');
  OK(zeModuleBuildLogGetString(log, &size, text.data()));
  EXPECT(std::strlen(text.c_str()) == size - 1);
  return text;
}

CHECK(a_failed_build_has_a_log) {
  std::string binary = spirv("kernels");
  new_module(describe(binary, "-ze-opt-disable -ze-opt-level 1 -ze-opt-large-register-file"));
  EXPECT(log_of_failure(describe("This is no SPIR-V at all")).find("not SPIR-V") != binary.npos);
  EXPECT(log_of_failure(describe(binary, "-no-such-flag")).find("-no-such-flag") != binary.npos);
}

int answer_of(ze_module_handle_t module) {
  int* answer = host_ints({0});
  auto list = new_list();
  append_launch(list, new_kernel("ask", module), 1, answer);
  run(list);
  return *answer;
}

CHECK(several_inputs_make_one_module_and_one_native_binary) {
  std::string imports = spirv("imports"), exports = spirv("exports");
  size_t sizes[] = {imports.size(), exports.size()};
  const uint8_t* inputs[] = {describe(imports).pInputModule, describe(exports).pInputModule};
  ze_module_program_exp_desc_t both{ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, nullptr, 2, sizes,
                                    inputs};
  auto module = new_module({ZE_STRUCTURE_TYPE_MODULE_DESC, &both});
  size_t size;
  OK(zeModuleGetNativeBinary(module, &size, nullptr));
  std::string native(size, 0);
  OK(zeModuleGetNativeBinary(module, &size, reinterpret_cast<uint8_t*>(native.data())));
  ze_module_desc_t desc = describe(native);
  desc.format = ZE_MODULE_FORMAT_NATIVE;
  EXPECT(answer_of(new_module(desc)) == 42);
  desc.inputSize /= 2;
  REFUSED(INVALID_NATIVE_BINARY, zeModuleCreate(context, device, &desc, &module, nullptr));
}

CHECK(a_module_with_imports_needs_linking) {
  ze_module_handle_t modules[] = {new_module(describe(spirv("imports"))),
                                  new_module(describe(spirv("exports")))};
  ze_kernel_handle_t kernel;
  REFUSED(INVALID_MODULE_UNLINKED, create_kernel(modules[0], "ask", &kernel));
  REFUSED(MODULE_LINK_FAILURE, zeModuleDynamicLink(1, modules, nullptr));
  OK(zeModuleDynamicLink(2, modules, nullptr));
  EXPECT(answer_of(modules[0]) == 42);
}

CHECK(a_program_may_exit_while_a_kernel_is_being_compiled) {
  auto list = new_immediate();
  append_launch(list, new_kernel("store"), 1, host_ints({0}), 1);
  std::this_thread::sleep_for(30ms);
}

int main(int, char** arguments) {
  open_device();
  checks.at(arguments[1])();
}

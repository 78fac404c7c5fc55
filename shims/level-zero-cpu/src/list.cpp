// Command lists, and the queues that execute them.
#include "list.h"

#include "device.h"
#include "event.h"

struct _ze_command_queue_handle_t {
  uint32_t group;
  std::shared_ptr<cpu::Queue> queue;
};

namespace cpu {
namespace {

// From Level Zero 1.7, so older headers lack them.
constexpr ze_command_queue_flags_t kInOrderQueue = ZE_BIT(1);
constexpr ze_command_list_flags_t kInOrderList = ZE_BIT(3);

std::shared_ptr<Queue> make_queue(ze_device_handle_t device, const ze_command_queue_desc_t* desc) {
  object(device);
  require(pointee(desc).flags <= 0x7 && desc->mode <= ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS &&
              desc->priority <= ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH,
          ZE_RESULT_ERROR_INVALID_ENUMERATION);
  require(desc->ordinal <= kCopyGroup && desc->index < kQueueCount,
          ZE_RESULT_ERROR_INVALID_ARGUMENT);
  return std::make_shared<Queue>(desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
}

void create_queue(ze_context_handle_t, ze_device_handle_t device,
                  const ze_command_queue_desc_t* desc, ze_command_queue_handle_t* out) {
  give(out, {pointee(desc).ordinal, make_queue(device, desc)});
}

void destroy_queue(ze_command_queue_handle_t handle) {
  require(!handle->queue->in_use(), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  delete handle;
}

Command command_with(Events events, Command command = {}) {
  require(events.waits || !events.wait_count, ZE_RESULT_ERROR_INVALID_SIZE);
  for (uint32_t i = 0; i < events.wait_count; ++i) {
    command.waits.push_back(object(events.waits[i]).signal);
  }
  if (events.signal) command.signal = events.signal->signal;
  return command;
}

std::vector<Command> recorded_in(uint32_t count, ze_command_list_handle_t* lists, uint32_t group) {
  pointee(lists);
  require(count, ZE_RESULT_ERROR_INVALID_SIZE);
  std::vector<Command> commands;
  for (uint32_t i = 0; i < count; ++i) {
    const auto& list = object(lists[i]);
    require(!list.immediate, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
    require(list.group == group, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
    require(list.closed, ZE_RESULT_ERROR_INVALID_ARGUMENT);
    commands.insert(commands.end(), list.recorded.begin(), list.recorded.end());
  }
  return commands;
}

ze_result_t execute(ze_command_queue_handle_t handle, uint32_t count,
                    ze_command_list_handle_t* lists, ze_fence_handle_t fence) {
  std::vector<Command> commands = recorded_in(count, lists, handle->group);
  if (fence) {
    require(fence->queue == handle, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
    Command& last = commands.emplace_back();
    last.awaits_earlier = true;
    last.signal = fence->signal;
  }
  return handle->queue->submit(std::move(commands));
}

ze_result_t synchronize_queue(ze_command_queue_handle_t handle, uint64_t timeout) {
  return handle->queue->wait(timeout);
}

void create_list(ze_context_handle_t, ze_device_handle_t device, const ze_command_list_desc_t* desc,
                 ze_command_list_handle_t* out) {
  object(device);
  require(pointee(desc).flags <= 0x3f, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  require(desc->commandQueueGroupOrdinal <= kCopyGroup, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  give(out, {desc->commandQueueGroupOrdinal, (desc->flags & kInOrderList) != 0, nullptr});
}

void create_immediate(ze_context_handle_t, ze_device_handle_t device,
                      const ze_command_queue_desc_t* desc, ze_command_list_handle_t* out) {
  give(out, {pointee(desc).ordinal, (desc->flags & kInOrderQueue) != 0, make_queue(device, desc)});
}

void destroy_list(ze_command_list_handle_t list) {
  require(!list->immediate || !list->immediate->in_use(), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  delete list;
}

void close_list(ze_command_list_handle_t list) { list->closed = true; }

void reset_list(ze_command_list_handle_t list) {
  list->recorded.clear();
  list->closed = false;
}

ze_result_t synchronize_list(ze_command_list_handle_t list, uint64_t timeout) {
  require(list->immediate != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  return list->immediate->wait(timeout);
}

// An in-order list orders the whole against its other commands, but not the parts of the whole.
ze_result_t append_lists(ze_command_list_handle_t list, uint32_t count,
                         ze_command_list_handle_t* lists, ze_event_handle_t signal,
                         uint32_t wait_count, ze_event_handle_t* waits) {
  require(list->immediate != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  std::vector<Command> commands = recorded_in(count, lists, list->group);
  commands.insert(commands.begin(), command_with({nullptr, wait_count, waits}));
  commands.front().awaits_earlier = list->in_order;
  if (signal) commands.emplace_back(command_with({signal, 0, nullptr})).awaits_earlier = true;
  return list->immediate->submit(std::move(commands));
}

// The start of a table from Level Zero 1.9, which older headers lack.
struct ExperimentalTable {
  void* create_clone;
  decltype(append_lists)* append_lists_to_immediate;
};

}  // namespace

ze_result_t append(ze_command_list_handle_t list, Events events, Command command) {
  command = command_with(events, std::move(command));
  if (list->in_order) command.awaits_earlier = true;
  if (list->immediate) return list->immediate->submit({std::move(command)});
  require(!list->closed, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  list->recorded.push_back(std::move(command));
  return ZE_RESULT_SUCCESS;
}

TABLE(CommandQueue, ze_command_queue_dditable_t) {
  table.pfnCreate = entry<create_queue>;
  table.pfnDestroy = entry<destroy_queue>;
  table.pfnExecuteCommandLists = entry<execute>;
  table.pfnSynchronize = entry<synchronize_queue>;
}

TABLE(CommandList, ze_command_list_dditable_t) {
  table.pfnCreate = entry<create_list>;
  table.pfnCreateImmediate = entry<create_immediate>;
  table.pfnDestroy = entry<destroy_list>;
  table.pfnClose = entry<close_list>;
  table.pfnReset = entry<reset_list>;
  add_ordering_commands(table);
  add_copy_commands(table);
  add_image_commands(table);
  add_launch_commands(table);
  // zeCommandListHostSynchronize is placed by position, so that a driver built from older headers
  // serves a newer loader. Tables only ever grow at their end.
  if (version >= ZE_MAKE_VERSION(1, 6)) {
    using Synchronize = ze_result_t (*)(ze_command_list_handle_t, uint64_t);
    constexpr size_t kPrevious =
        offsetof(ze_command_list_dditable_t, pfnAppendImageCopyFromMemoryExt);
    reinterpret_cast<Synchronize*>(&table)[kPrevious / sizeof(Synchronize) + 1] =
        entry<synchronize_list>;
  }
}

TABLE(CommandListExp, ExperimentalTable) { table.append_lists_to_immediate = entry<append_lists>; }

}  // namespace cpu

// The commands that order others, or tell the time.
#include "device.h"
#include "list.h"

namespace cpu {
namespace {

// A barrier with events waits for them alone, and not for the commands before it.
ze_result_t barrier(ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t wait_count,
                    ze_event_handle_t* waits) {
  Command command;
  command.awaits_earlier = wait_count == 0;
  return append(list, {signal, wait_count, waits}, command);
}

ze_result_t ranges_barrier(ze_command_list_handle_t list, uint32_t, const size_t* sizes,
                           const void** ranges, ze_event_handle_t signal, uint32_t wait_count,
                           ze_event_handle_t* waits) {
  require(sizes && ranges, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  return barrier(list, signal, wait_count, waits);
}

ze_result_t wait_on_events(ze_command_list_handle_t list, uint32_t count,
                           ze_event_handle_t* events) {
  return append(list, {nullptr, count, &pointee(events)}, {});
}

// The specification does not say whether this waits for earlier commands. Its analogue in Vulkan
// does.
template <bool resets>
ze_result_t change_event(ze_command_list_handle_t list, ze_event_handle_t event) {
  object(event);
  Command command;
  command.awaits_earlier = true;
  command.resets = resets;
  return append(list, {event, 0, nullptr}, command);
}

ze_result_t write_timestamp(ze_command_list_handle_t list, uint64_t* destination,
                            ze_event_handle_t signal, uint32_t wait_count,
                            ze_event_handle_t* waits) {
  pointee(destination);
  Command command;
  command.at_start = [=] { *destination = ticks(kTimestampBits); };
  return append(list, {signal, wait_count, waits}, command);
}

}  // namespace

void add_ordering_commands(ze_command_list_dditable_t& table) {
  table.pfnAppendBarrier = entry<barrier>;
  table.pfnAppendMemoryRangesBarrier = entry<ranges_barrier>;
  table.pfnAppendWaitOnEvents = entry<wait_on_events>;
  table.pfnAppendSignalEvent = entry<change_event<false>>;
  table.pfnAppendEventReset = entry<change_event<true>>;
  table.pfnAppendWriteGlobalTimestamp = entry<write_timestamp>;
}

}  // namespace cpu

// Command lists, for the files that append to them.
#pragma once

#include "entry.h"
#include "scheduler.h"

struct _ze_command_list_handle_t {
  uint32_t group;
  bool in_order;
  std::shared_ptr<cpu::Queue> immediate;  // Null for a list that records its commands.
  std::vector<cpu::Command> recorded{};
  bool closed = false;
};

namespace cpu {

// The last three parameters of most functions that append.
struct Events {
  ze_event_handle_t signal;
  uint32_t wait_count;
  ze_event_handle_t* waits;
};

ze_result_t append(ze_command_list_handle_t list, Events events, Command command);

inline ze_result_t append_work(ze_command_list_handle_t list, Events events,
                               decltype(Command::work) work) {
  Command command;
  command.work = std::move(work);
  return append(list, events, std::move(command));
}

void add_ordering_commands(ze_command_list_dditable_t& table);
void add_copy_commands(ze_command_list_dditable_t& table);
void add_image_commands(ze_command_list_dditable_t& table);
void add_launch_commands(ze_command_list_dditable_t& table);

}  // namespace cpu

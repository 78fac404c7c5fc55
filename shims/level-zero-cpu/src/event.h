#pragma once

#include <memory>

#include "scheduler.h"

struct _ze_event_handle_t {
  std::shared_ptr<cpu::Signal> signal;
  bool has_timestamps;
};

struct _ze_fence_handle_t {
  std::shared_ptr<cpu::Signal> signal;
  ze_command_queue_handle_t queue;
};

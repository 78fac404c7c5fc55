// When commands run.
//
// Level Zero promises that the commands of a queue start in order, but not that they complete in
// order ("Execution Barriers" in its programming guide). So a queue holds back the work of started
// commands until something waits for it, and then does the newest first. A missing barrier, event
// or synchronisation thus shows on every run. Work that nothing waits for is done after a short
// while, because a program may poll.
#pragma once

#include <level_zero/ze_api.h>

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "opencl.h"

namespace cpu {

// The state of an event or a fence.
class Signal {
 public:
  void set(bool signalled);
  // With a timeout of zero it only asks, and hurries no work.
  ze_result_t wait(uint64_t nanoseconds);
  // Whether a submitted command is yet to wait for it, or to change it.
  bool in_use() const;
  // Of the last command that signalled it.
  ze_kernel_timestamp_data_t times() const;

 private:
  friend class Queue;
  bool signalled_ = false;
  bool awaited_ = false;
  int uses_ = 0;
  ze_kernel_timestamp_data_t times_{};
};

struct Command {
  std::vector<std::shared_ptr<Signal>> waits;
  bool awaits_earlier = false;  // It starts only when all earlier commands are complete.
  // It is done as the command starts, and must not block.
  std::function<void()> at_start;
  // A command without it is complete as soon as it starts.
  std::function<cl_int(cl_command_queue)> work;
  std::shared_ptr<Signal> signal;
  bool resets = false;  // Its completion resets the signal, rather than sets it.
};

class Queue : public std::enable_shared_from_this<Queue> {
 public:
  explicit Queue(bool synchronous) : synchronous_(synchronous) {}
  ze_result_t submit(std::vector<Command> commands);
  // Waits for all commands. With a timeout of zero it only asks, and hurries no work.
  ze_result_t wait(uint64_t nanoseconds);
  bool in_use() { return wait(0) == ZE_RESULT_NOT_READY; }

 private:
  friend class Signal;
  struct Started {
    Command command;
    uint64_t tick;
  };

  static void start_all_that_can();
  static void complete(const Started& started);
  bool start_next();
  bool is_awaited() const;
  void do_held_work();

  const bool synchronous_;
  std::deque<Command> waiting_;
  std::vector<Started> held_;
  bool has_worker_ = false;  // It has one for as long as a started command is not complete.
  bool hurried_ = false;
  Shared<cl_command_queue> opencl_queue_;
};

}  // namespace cpu

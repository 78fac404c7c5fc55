#include "state.h"

struct ihipEvent_t {
  unsigned flags;
  model::Done recorded;
};

namespace model {
namespace {

Done last_record(hipEvent_t event) {
  const Lock lock(state().mutex);
  return event->recorded;
}

}  // namespace

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  constexpr unsigned kKnown = hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess |
                              hipEventReleaseToDevice | hipEventReleaseToSystem;
  const bool is_timed_across_processes =
      (flags & hipEventInterprocess) && !(flags & hipEventDisableTiming);
  if (!event || (flags & ~kKnown) || is_timed_across_processes) return hipErrorInvalidValue;
  *event = new ihipEvent_t{flags};
  return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t* event) {
  return model::hipEventCreateWithFlags(event, hipEventDefault);
}

hipError_t hipEventDestroy(hipEvent_t event) {
  if (!event) return hipErrorInvalidHandle;
  delete event;
  return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  if (!event) return hipErrorInvalidHandle;
  const Lock lock(state().mutex);
  event->recorded = enqueue(stream, nullptr);
  return hipSuccess;
}

hipError_t hipEventQuery(hipEvent_t event) {
  if (!event) return hipErrorInvalidHandle;
  return is_finished(last_record(event)) ? hipSuccess : hipErrorNotReady;
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  if (!event) return hipErrorInvalidHandle;
  if (const Done done = last_record(event); done.valid()) done.wait();
  return hipSuccess;
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  if (!milliseconds) return hipErrorInvalidValue;
  if (!start || !stop || ((start->flags | stop->flags) & hipEventDisableTiming)) {
    return hipErrorInvalidHandle;
  }
  const Done first = last_record(start), second = last_record(stop);
  if (!first.valid() || !second.valid()) return hipErrorInvalidHandle;
  if (!is_finished(first) || !is_finished(second)) return hipErrorNotReady;
  *milliseconds = std::chrono::duration<float, std::milli>(second.get() - first.get()).count();
  return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  if (!event) return hipErrorInvalidHandle;
  if (flags > hipEventWaitExternal) return hipErrorInvalidValue;
  enqueue(stream, nullptr, last_record(event));
  return hipSuccess;
}

}  // namespace model

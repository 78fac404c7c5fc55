#include <algorithm>
#include <thread>

#include "state.h"

namespace model {
namespace {

constexpr int kLeastPriority = 1;
constexpr int kGreatestPriority = -1;

bool is_named(hipStream_t handle) {
  return !handle || handle == hipStreamLegacy || handle == hipStreamPerThread;
}

// The null stream and the blocking streams of a device wait for each other.
std::vector<Done> work_before(hipStream_t handle) {
  const Lock lock(state().mutex);
  const ihipStream_t& stream = stream_of(handle);
  const ihipStream_t& null_stream = state().null_streams[stream.device];
  std::vector<Done> before{stream.last};
  if (&stream != &null_stream) {
    if (!(stream.flags & hipStreamNonBlocking)) before.push_back(null_stream.last);
    return before;
  }
  for (const hipStream_t other : state().streams) {
    if (other->device == stream.device && !(other->flags & hipStreamNonBlocking)) {
      before.push_back(other->last);
    }
  }
  return before;
}

void wait_for(const std::vector<Done>& work) {
  for (const Done& done : work) {
    if (done.valid()) done.wait();
  }
}

// Every wait for the device walks the list of streams, so those that are over must leave it.
void forget_finished_streams() {
  std::vector<hipStream_t>& streams = state().streams;
  const auto is_over = [](hipStream_t one) { return one->destroyed && is_finished(one->last); };
  streams.erase(std::remove_if(streams.begin(), streams.end(), is_over), streams.end());
}

}  // namespace

ihipStream_t& stream_of(hipStream_t handle) {
  thread_local hipStream_t own_streams[kMostDevices] = {};
  if (handle == hipStreamPerThread) {
    hipStream_t& own = own_streams[current_device()];
    if (!own) model::hipStreamCreate(&own);
    return *own;
  }
  if (!is_named(handle)) return *handle;
  const Lock lock(state().mutex);
  state().null_streams[current_device()].device = current_device();
  return state().null_streams[current_device()];
}

Done enqueue(hipStream_t stream, std::function<void()> work, Done after) {
  const Lock lock(state().mutex);
  std::vector<Done> before = work_before(stream);
  before.push_back(after);
  std::promise<std::chrono::steady_clock::time_point> finished;
  const Done done = stream_of(stream).last = finished.get_future().share();
  std::thread([before, work, finished = std::move(finished)]() mutable {
    wait_for(before);
    if (work) work();
    finished.set_value(std::chrono::steady_clock::now());
  }).detach();
  return done;
}

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  if (!stream || flags > hipStreamNonBlocking) return hipErrorInvalidValue;
  priority = std::clamp(priority, kGreatestPriority, kLeastPriority);
  *stream = new ihipStream_t{current_device(), flags, priority};
  const Lock lock(state().mutex);
  state().streams.push_back(*stream);
  return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return model::hipStreamCreateWithPriority(stream, flags, 0);
}

hipError_t hipStreamCreate(hipStream_t* stream) {
  return model::hipStreamCreateWithFlags(stream, hipStreamDefault);
}

// The record stays, since the device must still wait for the stream's work.
hipError_t hipStreamDestroy(hipStream_t stream) {
  const Lock lock(state().mutex);
  if (is_named(stream) || stream->destroyed) return hipErrorInvalidHandle;
  stream->destroyed = true;
  forget_finished_streams();
  return hipSuccess;
}

hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = kLeastPriority;
  if (greatest) *greatest = kGreatestPriority;
  return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  if (!flags) return hipErrorInvalidValue;
  *flags = stream_of(stream).flags;
  return hipSuccess;
}

hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) {
  if (!priority) return hipErrorInvalidValue;
  *priority = stream_of(stream).priority;
  return hipSuccess;
}

hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) {
  return model::hipDeviceGet(device, stream_of(stream).device);
}

hipError_t hipStreamQuery(hipStream_t stream) {
  const std::vector<Done> work = work_before(stream);
  return std::all_of(work.begin(), work.end(), is_finished) ? hipSuccess : hipErrorNotReady;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  wait_for(work_before(stream));
  return hipSuccess;
}

hipError_t hipDeviceSynchronize() {
  std::vector<Done> work = work_before(nullptr);
  {
    const Lock lock(state().mutex);
    for (const hipStream_t stream : state().streams) {
      if (stream->device == current_device()) work.push_back(stream->last);
    }
  }
  wait_for(work);
  return hipSuccess;
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data,
                                unsigned flags) {
  if (!callback || flags != 0) return hipErrorInvalidValue;
  enqueue(stream, [=] { callback(stream, hipSuccess, data); });
  return hipSuccess;
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  if (!function) return hipErrorInvalidValue;
  enqueue(stream, [=] { function(data); });
  return hipSuccess;
}

}  // namespace model

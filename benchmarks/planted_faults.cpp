// Faults of order and of data, to be preloaded over the builtin model. PLANTED_FAULT names one.
#include <dlfcn.h>
#include <hip/hip_runtime.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#define REAL(function) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function))

namespace {

bool planted(const char* fault) {
  const char* chosen = std::getenv("PLANTED_FAULT");
  return chosen && std::strcmp(chosen, fault) == 0;
}

struct Facts {
  unsigned flags = 0;
  int device = 0, records = 0;
  bool is_on_null_stream = false;
  size_t size = 0;
};

std::mutex mutex;
std::map<const void*, Facts> known;
std::map<hipStream_t, int> ordinary_streams;

Facts& facts(const void* handle) {
  const std::lock_guard<std::mutex> lock(mutex);
  return known[handle];
}

int current_device() {
  int device = 0;
  hipGetDevice(&device);
  return device;
}

bool is_pinned(const void* pointer) {
  hipPointerAttribute_t found{};
  const bool is_known = hipPointerGetAttributes(&found, pointer) == hipSuccess;
  hipGetLastError();
  return is_known && found.type == hipMemoryTypeHost;
}

bool is_non_blocking(hipStream_t stream) {
  unsigned flags = 0;
  hipStreamGetFlags(stream, &flags);
  return flags & hipStreamNonBlocking;
}

}  // namespace

hipError_t hipStreamCreate(hipStream_t* stream) {
  const bool is_apart = planted("created-streams-never-block");
  return hipStreamCreateWithFlags(stream, is_apart ? hipStreamNonBlocking : hipStreamDefault);
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  const hipError_t status = REAL(hipStreamCreateWithFlags)(stream, flags);
  const std::lock_guard<std::mutex> lock(mutex);
  ordinary_streams[*stream] = current_device();
  return status;
}

hipError_t hipDeviceSynchronize() {
  if (!planted("device-forgets-priority-streams")) return REAL(hipDeviceSynchronize)();
  for (const auto& [stream, device] : ordinary_streams) {
    if (device == current_device()) REAL(hipStreamSynchronize)(stream);
  }
  return REAL(hipStreamSynchronize)(nullptr);
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  if (planted("only-the-first-thread-waits") && gettid() != getpid()) return hipSuccess;
  return REAL(hipStreamSynchronize)(stream);
}

hipError_t hipStreamQuery(hipStream_t stream) {
  if (planted("per-thread-stream-seems-idle") && stream == hipStreamPerThread) return hipSuccess;
  return REAL(hipStreamQuery)(stream);
}

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, 0); }

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  const hipError_t status = REAL(hipEventCreateWithFlags)(event, flags);
  facts(*event) = {flags, current_device()};
  return status;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  facts(event).is_on_null_stream = stream == nullptr;
  if (facts(event).records++ > 0 && planted("event-keeps-its-first-record")) return hipSuccess;
  return REAL(hipEventRecord)(event, stream);
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  const bool blocks = facts(event).flags & hipEventBlockingSync;
  return planted("blocking-event-never-blocks") && blocks ? hipSuccess
                                                          : REAL(hipEventSynchronize)(event);
}

hipError_t hipEventQuery(hipEvent_t event) {
  if (planted("null-stream-event-seems-done") && facts(event).is_on_null_stream) return hipSuccess;
  return REAL(hipEventQuery)(event);
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  const bool is_dropped =
      (planted("non-blocking-stream-never-waits") && is_non_blocking(stream)) ||
      (planted("no-wait-for-untimed-event") && (facts(event).flags & hipEventDisableTiming)) ||
      (planted("no-wait-for-other-device") && facts(event).device != current_device());
  return is_dropped ? hipSuccess : REAL(hipStreamWaitEvent)(stream, event, flags);
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  if (!planted("host-function-jumps-the-queue") || !data) {
    return REAL(hipLaunchHostFunc)(stream, function, data);
  }
  function(data);
  return hipSuccess;
}

hipError_t hipMalloc(void** memory, size_t size) {
  // The headers overload it, so its type must be spelt out.
  const auto real = reinterpret_cast<hipError_t (*)(void**, size_t)>(dlsym(RTLD_NEXT, "hipMalloc"));
  const hipError_t status = real(memory, size);
  facts(*memory).size = size;
  return status;
}

hipError_t hipFree(void* memory) {
  if (planted("free-does-not-wait")) std::memset(memory, 0xdd, facts(memory).size);
  facts(memory).size = 0;
  return REAL(hipFree)(memory);
}

hipError_t hipMemsetAsync(void* to, int value, size_t size, hipStream_t stream) {
  if (!planted("host-fills-pinned-memory-at-once") || !is_pinned(to)) {
    return REAL(hipMemsetAsync)(to, value, size, stream);
  }
  std::memset(to, value, size);
  return hipSuccess;
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                             hipStream_t stream) {
  const bool is_swapped = planted("unaligned-fill-swaps-bytes") && (size_t)to % 4;
  return REAL(hipMemsetD16Async)(to, is_swapped ? __builtin_bswap16(value) : value, count, stream);
}

hipError_t hipMemcpy(void* to, const void* from, size_t size, hipMemcpyKind kind) {
  if (!planted("download-ignores-other-streams") || kind != hipMemcpyDeviceToHost) {
    return REAL(hipMemcpy)(to, from, size, kind);
  }
  std::memcpy(to, from, size);
  return hipSuccess;
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
  if (planted("device-copy-takes-null-stream") && kind == hipMemcpyDeviceToDevice) stream = nullptr;
  if (planted("long-copy-loses-its-tail") && size > 8192) size -= size % 4096;
  return REAL(hipMemcpyAsync)(to, from, size, kind, stream);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void* from, size_t size,
                              hipStream_t stream) {
  if (planted("pinned-source-is-read-early") && is_pinned(from)) {
    from = std::memcpy(std::malloc(size), from, size);
  }
  return REAL(hipMemcpyHtoDAsync)(to, from, size, stream);
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  if (planted("dense-target-means-dense-source") && to_pitch == width) from_pitch = width;
  return REAL(hipMemcpy2DAsync)(to, to_pitch, from, from_pitch, width, height, kind, stream);
}

hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                              size_t size, hipStream_t stream) {
  if (planted("peer-copy-takes-null-stream") && to_device != from_device) stream = nullptr;
  return REAL(hipMemcpyPeerAsync)(to, to_device, from, from_device, size, stream);
}

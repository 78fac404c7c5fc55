// Copies and fills. A blocking one is its asynchronous twin on the null stream, and a wait.
#include <algorithm>
#include <cstring>

#include "state.h"

namespace model {
namespace {

hipError_t waited(hipError_t status, hipStream_t stream = nullptr) {
  return status == hipSuccess ? model::hipStreamSynchronize(stream) : status;
}

bool is_usable(const void* start, size_t size) {
  const auto* found = allocation_at(start);
  if (!found) return start != nullptr;
  return size <= found->second.size - (static_cast<const char*>(start) - found->first);
}

template <typename Element>
hipError_t fill(void* start, Element value, size_t count, hipStream_t stream) {
  if (count == 0) return hipSuccess;
  if (!allocation_at(start) || !is_usable(start, count * sizeof value)) return hipErrorInvalidValue;
  enqueue(stream, [=] { std::fill_n(static_cast<Element*>(start), count, value); });
  return hipSuccess;
}

}  // namespace

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  if (kind < hipMemcpyHostToHost || kind > hipMemcpyDefault) return hipErrorInvalidMemcpyDirection;
  if (width == 0 || height == 0) return hipSuccess;
  if (width > to_pitch || width > from_pitch) return hipErrorInvalidPitchValue;
  if (!is_usable(to, to_pitch * (height - 1) + width) ||
      !is_usable(from, from_pitch * (height - 1) + width)) {
    return hipErrorInvalidValue;
  }
  const Done done = enqueue(stream, [=] {
    for (size_t row = 0; row < height; ++row) {
      std::memmove(static_cast<char*>(to) + row * to_pitch,
                   static_cast<const char*>(from) + row * from_pitch, width);
    }
  });
  // The caller may use pageable memory again as soon as the call returns.
  if (!allocation_at(to) || !allocation_at(from)) done.wait();
  return hipSuccess;
}

hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, hipMemcpyKind kind) {
  return waited(model::hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, {}));
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
  return model::hipMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t size, hipMemcpyKind kind,
                               hipStream_t stream) {
  return waited(model::hipMemcpyAsync(to, from, size, kind, stream), stream);
}

hipError_t hipMemcpy(void* to, const void* from, size_t size, hipMemcpyKind kind) {
  return model::hipMemcpyWithStream(to, from, size, kind, nullptr);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void* from, size_t size,
                              hipStream_t stream) {
  return model::hipMemcpyAsync(to, from, size, hipMemcpyHostToDevice, stream);
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return model::hipMemcpyAsync(to, from, size, hipMemcpyDeviceToHost, stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size,
                              hipStream_t stream) {
  return model::hipMemcpyAsync(to, from, size, hipMemcpyDeviceToDevice, stream);
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, const void* from, size_t size) {
  return model::hipMemcpy(to, from, size, hipMemcpyHostToDevice);
}

hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t size) {
  return model::hipMemcpy(to, from, size, hipMemcpyDeviceToHost);
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size) {
  return model::hipMemcpy(to, from, size, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                              size_t size, hipStream_t stream) {
  if (!is_device(to_device) || !is_device(from_device)) return hipErrorInvalidDevice;
  return model::hipMemcpyAsync(to, from, size, hipMemcpyDeviceToDevice, stream);
}

hipError_t hipMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size) {
  return waited(model::hipMemcpyPeerAsync(to, to_device, from, from_device, size, nullptr));
}

hipError_t hipMemsetAsync(void* start, int value, size_t size, hipStream_t stream) {
  return fill<unsigned char>(start, value, size, stream);
}

hipError_t hipMemset(void* start, int value, size_t size) {
  return waited(fill<unsigned char>(start, value, size, nullptr));
}

hipError_t hipMemsetD8Async(hipDeviceptr_t start, unsigned char value, size_t count,
                            hipStream_t stream) {
  return fill(start, value, count, stream);
}

hipError_t hipMemsetD8(hipDeviceptr_t start, unsigned char value, size_t count) {
  return waited(fill(start, value, count, nullptr));
}

hipError_t hipMemsetD16Async(hipDeviceptr_t start, unsigned short value, size_t count,
                             hipStream_t stream) {
  return fill(start, value, count, stream);
}

hipError_t hipMemsetD16(hipDeviceptr_t start, unsigned short value, size_t count) {
  return waited(fill(start, value, count, nullptr));
}

hipError_t hipMemsetD32Async(hipDeviceptr_t start, int value, size_t count, hipStream_t stream) {
  return fill(start, value, count, stream);
}

hipError_t hipMemsetD32(hipDeviceptr_t start, int value, size_t count) {
  return waited(fill(start, value, count, nullptr));
}

}  // namespace model

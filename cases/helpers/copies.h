// Descriptions of whole-buffer copies and fills.
#pragma once

#include "buffers.h"
#include "bytes.h"
#include "pointers.h"
#include "streams.h"

// A copy of one whole device buffer to another.
inline hipMemcpy3DParms copy_of(const Buffer& to, const Buffer& from) {
  hipMemcpy3DParms copy{};
  copy.srcPtr = make_hipPitchedPtr(from.data(), from.size(), from.size(), 1);
  copy.dstPtr = make_hipPitchedPtr(to.data(), to.size(), to.size(), 1);
  copy.extent = make_hipExtent(from.size(), 1, 1);
  copy.kind = hipMemcpyDeviceToDevice;
  return copy;
}

// The fields that the driver-style 2D and 3D copies share, for a copy to the device.
template <typename Copy>
Copy driver_upload(void* device, const Box& to, const void* host, const Box& from, size_t width,
                   size_t height) {
  Copy copy{};
  // Over CUDA, some versions give these fields CUDA's own type.
  copy.srcMemoryType = static_cast<decltype(copy.srcMemoryType)>(hipMemoryTypeHost);
  copy.dstMemoryType = static_cast<decltype(copy.dstMemoryType)>(hipMemoryTypeDevice);
  copy.srcHost = host;
  copy.dstDevice = driver_pointer(device);
  copy.srcXInBytes = from.x;
  copy.srcY = from.y;
  copy.srcPitch = from.pitch;
  copy.dstXInBytes = to.x;
  copy.dstY = to.y;
  copy.dstPitch = to.pitch;
  copy.WidthInBytes = width;
  copy.Height = height;
  return copy;
}

// A driver-style copy of host bytes to a whole device buffer.
inline HIP_MEMCPY3D driver_copy_of(const Buffer& to, const Buffer& from) {
  const Box row{to.size(), 1};
  auto copy = driver_upload<HIP_MEMCPY3D>(to.data(), row, from.data(), row, to.size(), 1);
  copy.srcHeight = copy.dstHeight = copy.Depth = 1;
  return copy;
}

// Some calls take the same fields in a type of their own, in some versions.
template <typename Fill = hipMemsetParams>
Fill fill_of(const Buffer& buffer, unsigned value) {
  Fill fill{};
  fill.dst = (decltype(fill.dst))buffer.data();
  fill.elementSize = 1;
  fill.width = fill.pitch = buffer.size();
  fill.height = 1;
  fill.value = value;
  return fill;
}

// Whether `copy(to, from, size, stream)` moves an odd number of bytes between odd addresses, and
// changes nothing else.
template <typename From, typename To, typename Copy>
bool copies_exactly(Copy copy) {
  const Bytes bytes = pattern(4111);
  From source(bytes);
  To destination(bytes.size());
  Stream stream;
  REQUIRE(copy(destination.data() + 3, source.data() + 5, size_t{4099}, hipStream_t(stream)));
  REQUIRE(hipDeviceSynchronize());
  Bytes expected = blank(bytes.size());
  std::copy_n(&bytes[5], 4099, &expected[3]);
  return destination.read() == expected && destination.guards_intact();
}

// One step of a sweep, in the structs that the 2D and 3D calls take.
#pragma once

#include "bytes.h"
#include "copies.h"
#include "pointers.h"
#include "transfer_shapes.h"

// The fields that the 3D copy and the 3D peer copy share.
template <typename Copy>
Copy transfer_3d(const TransferStep& step) {
  const Box &from = step.from, &to = step.to;
  Copy copy{};
  copy.srcPtr = make_hipPitchedPtr(step.source, from.pitch, from.x + step.width, from.rows);
  copy.dstPtr = make_hipPitchedPtr(step.destination, to.pitch, to.x + step.width, to.rows);
  copy.srcPos = {from.x, from.y, from.z};
  copy.dstPos = {to.x, to.y, to.z};
  copy.extent = make_hipExtent(step.width, step.height, step.depth);
  return copy;
}

inline hipMemcpy3DParms transfer_parameters(const TransferStep& step, hipMemcpyKind kind) {
  auto copy = transfer_3d<hipMemcpy3DParms>(step);
  copy.kind = kind;
  return copy;
}

// The same, with each row declared to be as wide as its pitch.
inline hipMemcpy3DParms transfer_whole_rows(const TransferStep& step, hipMemcpyKind kind) {
  auto copy = transfer_parameters(step, kind);
  copy.srcPtr.xsize = step.from.pitch;
  copy.dstPtr.xsize = step.to.pitch;
  return copy;
}

// The fields that the driver-style 2D and 3D copies share. Those of the other memory type stay
// null.
template <typename Copy = hip_Memcpy2D>
Copy transfer_driver_2d(const TransferStep& step, hipMemcpyKind kind) {
  auto copy = driver_upload<Copy>(step.destination, step.to, step.source, step.from, step.width,
                                  step.height);
  const auto host = copy.srcMemoryType, device = copy.dstMemoryType;
  if (kind == hipMemcpyDeviceToHost || kind == hipMemcpyDeviceToDevice) {
    copy.srcMemoryType = device;
    copy.srcDevice = driver_pointer(step.source);
    copy.srcHost = nullptr;
  }
  if (kind == hipMemcpyDeviceToHost || kind == hipMemcpyHostToHost) {
    copy.dstMemoryType = host;
    copy.dstHost = step.destination;
    copy.dstDevice = driver_pointer(nullptr);
  }
  return copy;
}

inline HIP_MEMCPY3D transfer_driver_3d(const TransferStep& step, hipMemcpyKind kind) {
  auto copy = transfer_driver_2d<HIP_MEMCPY3D>(step, kind);
  copy.srcZ = step.from.z;
  copy.dstZ = step.to.z;
  copy.srcHeight = step.from.rows;
  copy.dstHeight = step.to.rows;
  copy.Depth = step.depth;
  return copy;
}

// Some calls take the same fields in a type of their own, in some versions.
template <typename Fill = hipMemsetParams>
Fill transfer_node_fill(const TransferStep& step, unsigned element) {
  Fill fill{};
  fill.dst = (decltype(fill.dst))step.first_written();
  fill.elementSize = element;
  fill.pitch = step.to.pitch;
  fill.width = step.width / element;
  fill.height = step.height;
  fill.value = step.value & (0xFFFFFFFFu >> (32 - 8 * element));
  return fill;
}

// Contexts, and partitions of a device.
#pragma once

#include "devices.h"

inline hipCtx_t current_context() {
  hipCtx_t context = nullptr;
  start_runtime();
  REQUIRE(hipCtxGetCurrent(&context));
  return context;
}

// All the multiprocessors of device 0.
inline hipDevResource partition_source() {
  hipDevResource whole{};
  REQUIRE(hipDeviceGetDevResource(driver_device(), &whole, hipDevResourceTypeSm));
  return whole;
}

// The smallest group of multiprocessors that a resource can be split into.
inline hipDevResource partition_of(const hipDevResource& whole) {
  hipDevResource part{};
  unsigned groups = 1;
  REQUIRE(hipDevSmResourceSplitByCount(&part, &groups, &whole, nullptr, 0, 1));
  return part;
}

// An execution context on a small part of device 0, with one non-blocking stream.
class PartitionContext {
 public:
  PartitionContext() {
    hipDevResourceDesc_t description = nullptr;
    REQUIRE(hipDevResourceGenerateDesc(&description, &part, 1));
    REQUIRE(hipGreenCtxCreate(&context_, description, 0, 0));
    REQUIRE(hipExecutionCtxStreamCreate(&stream, context_, hipStreamNonBlocking, 0));
  }
  PartitionContext(const PartitionContext&) = delete;
  ~PartitionContext() {
    CLEANUP(hipStreamSynchronize(stream));
    CLEANUP(hipStreamDestroy(stream));
    CLEANUP(hipExecutionCtxDestroy(context_));
  }

  operator hipExecutionCtx_t() const { return context_; }

  hipDevResource part = partition_of(partition_source());
  hipStream_t stream = nullptr;

 private:
  hipExecutionCtx_t context_ = nullptr;
};

// Kernels that go wrong on purpose, for a process that is not expected to survive.
#pragma once

#include <cassert>

#include "buffers.h"
#include "threads.h"

const char* const kIllegalAddress = "illegal address";
const char* const kFalseAssertion = "false assertion";

// It first takes a while, so that its fault comes during the call that waits.
__global__ void go_wrong(volatile int* count, int* target, bool is_true) {
  for (int i = 0; i < 2000; ++i) *count = i;
  assert(is_true);
  *target = 1;
}

// `fault` is the first letter of one of the two above, or any other for no fault.
inline void launch_with_fault(char fault, const Buffer& buffer, hipStream_t stream) {
  int* const target = fault == kIllegalAddress[0] ? reinterpret_cast<int*>(16) : buffer.data<int>();
  hipLaunchKernelGGL(go_wrong, dim3(1), dim3(1), 0, stream, buffer.data<int>(), target,
                     fault != kFalseAssertion[0]);
}

// Asks until the answer is other than "not ready".
template <typename Query>
hipError_t polled(Query query) {
  hipError_t status = hipErrorNotReady;
  eventually([&] { return (status = query()) != hipErrorNotReady; }, 20000);
  return status;
}

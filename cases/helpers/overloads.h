// Runs a kernel that calls one overload of a device function.
#pragma once

#include "buffers.h"
#include "bytes.h"

// The memory of a kernel that tries one overload out. Its arguments come from there, and its result
// goes there, so that no compiler can drop the call. All of it is zero at first.
struct alignas(64) TrialSlot {
  static constexpr int kCount = 16, kResult = 14, kEnd = 15;
  unsigned char bytes[64];

  // A number is 1, which is a valid mask, width and count for a lone thread. It is read in its own
  // type, since an optimiser that sees an integer go into exp2f calls ldexpf in its place.
  template <typename T>
  static __device__ T argument(TrialSlot* memory, int position) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(memory[position].bytes);
    } else if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<T>(*reinterpret_cast<const T*>(memory[position].bytes) + 1);
    } else {
      return *reinterpret_cast<const T*>(memory[position].bytes);
    }
  }

  template <typename T>
  static __device__ void keep(TrialSlot* memory, const T& result) {
    const auto* given = reinterpret_cast<const unsigned char*>(&result);
    for (size_t i = 0; i < sizeof result && i < sizeof *memory; ++i) {
      memory[kResult].bytes[i] = given[i];
    }
  }

  static __device__ void sign_off(TrialSlot* memory) { memory[kEnd].bytes[0] = 1; }
};

// Runs a kernel that tries one overload out, on one thread.
struct TrialRun {
  // For SPIR-V a kernel has a calling convention of its own, so a plain pointer cannot hold it.
  template <typename Kernel>
  explicit TrialRun(Kernel kernel) {
    DeviceBuffer memory(Bytes(TrialSlot::kCount * sizeof(TrialSlot), 0));
    hipLaunchKernelGGL(kernel, dim3(1), dim3(1), 0, nullptr, memory.data<TrialSlot>());
    status = hipGetLastError();
    if (status == hipSuccess) status = hipStreamSynchronize(nullptr);
    if (status != hipSuccess) return;
    reached_its_end = memory.read()[TrialSlot::kEnd * sizeof(TrialSlot)] == 1;
  }

  hipError_t status = hipSuccess;
  bool reached_its_end = false;
};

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

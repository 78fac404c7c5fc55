// The parameters of nodes. The next call overwrites them, so the shim must have taken a copy.
inline const hipMemsetParams* fill_node(void* to, int value, int element, size_t count,
                                        size_t height = 1, size_t pitch = 0) {
  static thread_local hipMemsetParams fill;
  fill.dst = to;
  fill.value = value;
  fill.elementSize = element;
  fill.width = count;
  fill.height = height;
  fill.pitch = pitch ? pitch : count * element;
  return &fill;
}

inline const hipKernelNodeParams* kernel_node(void* to, void* from, int size, int addend) {
  static thread_local hipKernelNodeParams kernel;
  kernel.func = reinterpret_cast<void*>(stir_on_device);
  kernel.gridDim = dim3(size / 64 + 1);
  kernel.blockDim = dim3(64);
  kernel.kernelParams = plain_arguments(to, from, size, addend);
  return &kernel;
}

inline const hipHostNodeParams* host_node(void (*function)(void*), void* data) {
  static thread_local hipHostNodeParams task;
  task.fn = function;
  task.userData = data;
  return &task;
}

inline hipGraphNode_t* unused_node() {
  static thread_local hipGraphNode_t node;
  return &node;
}

inline hipGraphExec_t* unused_executable() {
  static thread_local hipGraphExec_t executable;
  return &executable;
}

inline hipGraphExecUpdateResult* unused_result() {
  static thread_local hipGraphExecUpdateResult result;
  return &result;
}

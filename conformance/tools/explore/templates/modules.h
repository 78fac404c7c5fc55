struct LoadedModule {
  hipModule_t handle;
  hipFunction_t stir;
};

// Compiled once a process, since that may take seconds.
inline const char* stirring_code() {
  static const std::string code = [] {
    const char* source = R"(
      extern "C" __global__ void stir(unsigned char* to, unsigned char* from, int size, int addend) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < size) to[i] = from[i] * 5 + addend;
      }
    )";
    hiprtcProgram program = nullptr;
    size_t size = 0;
    REQUIRE(hiprtcCreateProgram(&program, source, "stir.hip", 0, nullptr, nullptr));
    REQUIRE(hiprtcCompileProgram(program, 0, nullptr));
    REQUIRE(hiprtcGetCodeSize(program, &size));
    std::string compiled(size, '\0');
    REQUIRE(hiprtcGetCode(program, compiled.data()));
    REQUIRE(hiprtcDestroyProgram(&program));
    return compiled;
  }();
  return code.data();
}

// A `Stirring` is laid out as the kernel's parameters are.
inline void** packed_arguments(void* to, void* from, int size, int addend) {
  static thread_local Stirring task;
  static thread_local size_t bytes = sizeof task;
  static thread_local void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &task,
                                       HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes, HIP_LAUNCH_PARAM_END};
  task = {static_cast<uint8_t*>(to), static_cast<uint8_t*>(from), size, addend};
  return extra;
}

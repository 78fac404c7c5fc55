class Program {
 public:
  static constexpr const char* kSource = R"(
    extern "C" __global__ void store(int* out, int value) { out[blockIdx.x] = value; }
  )";

  explicit Program(const char* source = kSource) {
    REQUIRE(hiprtcCreateProgram(&program_, source, "probe.hip", 0, nullptr, nullptr));
  }
  Program(const Program&) = delete;
  ~Program() { CLEANUP(hiprtcDestroyProgram(&program_)); }

  operator hiprtcProgram() const { return program_; }

 private:
  hiprtcProgram program_ = nullptr;
};

// A code object whose kernel adds the first element of its variable `table` to the value.
inline std::string code_with_variable() {
  Program program(R"(
    extern "C" { __device__ int table[3] = {10, 20, 30}; }
    extern "C" __global__ void store(int* out, int value) { *out = value + table[0]; }
  )");
  REQUIRE(hiprtcCompileProgram(program, 0, nullptr));
  return code_of(program);
}

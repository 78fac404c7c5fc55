// `mark_shape` as a code object, compiled once a process.
inline const std::string& mark_shape_code() {
  static const std::string code = [] {
    Program program(R"(
      extern "C" __global__ void mark(int* out, int room) {
        int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        int row = (block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y;
        int place = row * blockDim.x + threadIdx.x;
        int grid = gridDim.x * 100 + gridDim.y * 10 + gridDim.z;
        if (place < room) out[place] = grid * 1000 + blockDim.x * 100 + blockDim.y * 10 + blockDim.z;
      })");
    REQUIRE(hiprtcCompileProgram(program, 0, nullptr));
    return code_of(program);
  }();
  return code;
}

// Kernels with known parameters, bounds and variables, compiled once a process.
inline const std::string& library_code() {
  static const std::string code = [] {
    Program program(R"(
      extern "C" {
      __device__ int table[3] = {10, 20, 30};
      __global__ void store(int* out, int value) { *out = value; }
      __global__ void add_table(int* out, int value) { *out = value + table[0]; }
      __global__ void locate_table(void** out) { *out = table; }
      __global__ void mixed(char small, long long* out, short medium, int large) {
        *out = small + medium + large;
      }
      __global__ void __launch_bounds__(128) reverse(int* values) {
        __shared__ int staged[256];
        staged[threadIdx.x] = values[threadIdx.x];
        __syncthreads();
        values[threadIdx.x] = staged[255 - threadIdx.x];
      }
      }
    )");
    REQUIRE(hiprtcCompileProgram(program, 0, nullptr));
    return code_of(program);
  }();
  return code;
}

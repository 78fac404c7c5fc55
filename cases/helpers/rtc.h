// Programs that are compiled at run time, and their code.
#pragma once

#include "common.h"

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

inline std::string code_of(hiprtcProgram compiled) {
  size_t size = 0;
  REQUIRE(hiprtcGetCodeSize(compiled, &size));
  std::string code(size, '\0');
  REQUIRE(hiprtcGetCode(compiled, code.data()));
  return code;
}

// Program::kSource, compiled once a process, since that may take seconds.
inline const std::string& code_object() {
  static const std::string code = [] {
    Program program;
    REQUIRE(hiprtcCompileProgram(program, 0, nullptr));
    return code_of(program);
  }();
  return code;
}

// Program::kSource as bitcode, which the linkers take.
inline std::string bitcode_object() {
  Program program;
  const char* options[] = {"-fgpu-rdc"};
  size_t size = 0;
  REQUIRE(hiprtcCompileProgram(program, 1, options));
  REQUIRE(hiprtcGetBitcodeSize(program, &size));
  std::string bitcode(size, '\0');
  REQUIRE(hiprtcGetBitcode(program, bitcode.data()));
  return bitcode;
}

// A code object whose kernel adds the first element of its variable `table` to the value.
inline std::string code_with_variable() {
  Program program(R"(
    extern "C" { __device__ int table[3] = {10, 20, 30}; }
    extern "C" __global__ void store(int* out, int value) { *out = value + table[0]; }
  )");
  REQUIRE(hiprtcCompileProgram(program, 0, nullptr));
  return code_of(program);
}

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

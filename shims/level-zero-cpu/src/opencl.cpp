#include "opencl.h"

#include <cstdio>
#include <vector>

namespace cpu {
namespace {

// Kernels must take SPIR-V, and reach the host's memory through plain pointers.
bool is_fit(cl_device_id device) {
  auto sharing = info<cl_bitfield>(clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES);
  auto languages = info<std::string>(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION);
  return (sharing & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) && languages.find("SPIR-V") != languages.npos;
}

OpenCL open_first_fit() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    cl_device_id device;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr) == CL_SUCCESS &&
        is_fit(device)) {
      return {device, clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr)};
    }
  }
  std::fputs("level-zero-cpu: no OpenCL device is fit\n", stderr);
  return {};
}

}  // namespace

const OpenCL& opencl() {
  static const OpenCL opened = open_first_fit();
  return opened;
}

}  // namespace cpu

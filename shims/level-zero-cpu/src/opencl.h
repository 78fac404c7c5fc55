// The OpenCL device that compiles and runs the kernels.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

namespace cpu {

struct OpenCL {
  cl_device_id device = nullptr;
  cl_context context = nullptr;  // Null if no device is fit.
};
const OpenCL& opencl();

template <typename Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

// Empty for a null handle.
template <typename T>
std::shared_ptr<T> share(T* handle, cl_int (*release)(T*)) {
  return handle ? std::shared_ptr<T>(handle, release) : nullptr;
}

// What one of the clGet...Info functions says, or zero if it does not know.
template <typename T, typename Query, typename... Subject>
T info(Query query, Subject... subject) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    size_t size = 0;
    query(subject..., 0, nullptr, &size);
    value.resize(size);
    query(subject..., size, value.data(), nullptr);
    return value.c_str();
  } else {
    query(subject..., sizeof value, &value, nullptr);
    return value;
  }
}

template <typename T>
T device_info(cl_device_info name) {
  return info<T>(clGetDeviceInfo, opencl().device, name);
}

}  // namespace cpu

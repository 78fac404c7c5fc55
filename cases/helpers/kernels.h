// Small kernels, and ways to launch a case's own.
#pragma once

#include "buffers.h"

__global__ void store_value(int* out, int value) { out[blockIdx.x] = value; }

// The arguments of `store_value`, as a launch or a kernel node takes them.
class StoreArguments {
 public:
  StoreArguments(const Buffer& out, int value) : out_(out.data<int>()), value_(value) {}
  StoreArguments(const StoreArguments&) = delete;

  void** pointers() { return pointers_; }

  template <typename Parameters>
  Parameters node(const void* kernel) {
    Parameters parameters{};
    parameters.func = const_cast<void*>(kernel);
    parameters.gridDim = parameters.blockDim = dim3(1, 1, 1);
    parameters.kernelParams = pointers_;
    return parameters;
  }

 private:
  int* out_;
  int value_;
  void* pointers_[2] = {&out_, &value_};
};

// Runs `kernel(out, in)` on one block with a thread for each input, and gives the outputs.
template <typename Out, typename In = Out, typename Kernel>
std::vector<Out> computed(Kernel kernel, const std::vector<In>& inputs) {
  DeviceBuffer in(inputs), out(inputs.size() * sizeof(Out));
  const In* first = in.data<In>();
  hipLaunchKernelGGL(kernel, dim3(1), dim3(inputs.size()), 0, nullptr, out.data<Out>(), first);
  return out.read<Out>();
}

// Marks the result of an operator or a member, so that sabotage can plant a wrong one there.
template <typename T>
__device__ T under_test(T result) {
  return result;
}

// Announces a `<<<>>>` launch, which the harness cannot see, so that a crash is charged to it.
template <typename Launch>
void chevron_launch(Launch launch) {
  const auto triple_chevron = [](Launch& statement) {
    statement();
    return true;
  };
  (void)ANNOUNCE(triple_chevron, launch);
}

// No two are equal, and the ends of the type's range are among them.
template <typename T>
std::vector<T> distinct_values(size_t count) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::max(), Limits::lowest()};
  for (size_t i = values.size(); i < count; ++i) values.push_back(Limits::max() / (count + 1) * i);
  return values;
}

// Runs `kernel(out, in)` on one block with a thread for each input, and gives the outputs.
template <typename Out, typename In = Out, typename Kernel>
std::vector<Out> computed(Kernel kernel, const std::vector<In>& inputs) {
  DeviceBuffer in(inputs), out(inputs.size() * sizeof(Out));
  const In* first = in.data<In>();
  hipLaunchKernelGGL(kernel, dim3(1), dim3(inputs.size()), 0, nullptr, out.data<Out>(), first);
  return out.read<Out>();
}

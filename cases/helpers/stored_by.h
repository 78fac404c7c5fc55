// What a kernel of the form (int* out, int value) stores when it is given 42.
inline int stored_by(hipFunction_t function) {
  DeviceBuffer out(sizeof(int));
  StoreArguments arguments(out, 42);
  REQUIRE(
      hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.pointers(), nullptr));
  return out.read<int>()[0];
}

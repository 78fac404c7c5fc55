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

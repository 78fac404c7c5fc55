// An array of floats, each of which holds its own index.
struct FloatImage {
  FloatImage(hipExtent extent, unsigned flags)
      : size_{extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)} {
    const hipChannelFormatDesc format =
        hipCreateChannelDesc(32, 0, 0, 0, hipChannelFormatKindFloat);
    REQUIRE(hipMalloc3DArray(&array, &format, extent, flags));
    while (indices.size() < size_.width * size_.height * size_.depth)
      indices.push_back(indices.size());
    hipMemcpy3DParms copy = described(hipMemcpyHostToDevice);
    copy.srcPtr = pitched(indices);
    copy.dstArray = array;
    REQUIRE(hipMemcpy3D(&copy));
  }
  FloatImage(const FloatImage&) = delete;
  ~FloatImage() { CLEANUP(hipFreeArray(array)); }

  std::vector<float> read() const {
    std::vector<float> values(indices.size());
    hipMemcpy3DParms copy = described(hipMemcpyDeviceToHost);
    copy.srcArray = array;
    copy.dstPtr = pitched(values);
    REQUIRE(hipMemcpy3D(&copy));
    return values;
  }

  hipArray_t array = nullptr;
  std::vector<float> indices;

 private:
  hipMemcpy3DParms described(hipMemcpyKind kind) const {
    hipMemcpy3DParms copy{};
    copy.extent = size_;
    copy.kind = static_cast<decltype(copy.kind)>(kind);
    return copy;
  }

  hipPitchedPtr pitched(std::vector<float>& values) const {
    return {values.data(), size_.width * sizeof(float), size_.width, size_.height};
  }

  hipExtent size_;
};

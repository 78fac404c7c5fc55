inline void write_array(hipArray_t array, const Bytes& bytes, size_t width) {
  const size_t height = bytes.size() / width;
  REQUIRE(
      hipMemcpy2DToArray(array, 0, 0, bytes.data(), width, width, height, hipMemcpyHostToDevice));
  REQUIRE(hipDeviceSynchronize());
}

inline Bytes read_array(hipArray_t array, size_t width, size_t height = 1) {
  Bytes bytes(width * height);
  REQUIRE(hipDeviceSynchronize());
  REQUIRE(
      hipMemcpy2DFromArray(bytes.data(), width, array, 0, 0, width, height, hipMemcpyDeviceToHost));
  return bytes;
}

inline bool array_holds_data(hipArray_t array, size_t width, size_t height) {
  if (array == nullptr) return false;
  write_array(array, pattern(width * height), width);
  return read_array(array, width, height) == pattern(width * height);
}

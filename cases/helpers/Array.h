// An array of bytes, with one row or several.
class Array {
 public:
  explicit Array(size_t width, size_t height = 0, unsigned flags = hipArrayDefault) {
    const hipChannelFormatDesc format = byte_format();
    REQUIRE(hipMallocArray(&array_, &format, width, height, flags));
  }
  Array(const Array&) = delete;
  ~Array() { CLEANUP(hipFreeArray(array_)); }

  operator hipArray_t() const { return array_; }

 private:
  hipArray_t array_ = nullptr;
};

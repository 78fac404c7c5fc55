// Arrays of bytes.
#pragma once

#include "bytes.h"

inline hipChannelFormatDesc byte_format() {
  hipChannelFormatDesc format{};
  format.x = 8;
  format.f = hipChannelFormatKindUnsigned;
  return format;
}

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

// In HIP 5 over CUDA, the driver-style calls have an array type of their own.
template <typename Handle>
Handle array_taken_by(hipError_t (*)(Handle));
using DriverArray = decltype(array_taken_by(&hipArrayDestroy));

// Over CUDA, the driver-style calls have a mipmap type of their own.
template <typename Mipmap>
Mipmap mipmap_taken_by(hipError_t (*)(Mipmap));
using DriverMipmap = decltype(mipmap_taken_by(&hipMipmappedArrayDestroy));

inline Bytes read_array(hipArray_t array, size_t width, size_t height = 1) {
  Bytes bytes(width * height);
  REQUIRE(hipDeviceSynchronize());
  REQUIRE(
      hipMemcpy2DFromArray(bytes.data(), width, array, 0, 0, width, height, hipMemcpyDeviceToHost));
  return bytes;
}

inline void write_array(hipArray_t array, const Bytes& bytes, size_t width) {
  const size_t height = bytes.size() / width;
  REQUIRE(
      hipMemcpy2DToArray(array, 0, 0, bytes.data(), width, width, height, hipMemcpyHostToDevice));
  REQUIRE(hipDeviceSynchronize());
}

inline bool array_holds_data(hipArray_t array, size_t width, size_t height) {
  if (array == nullptr) return false;
  write_array(array, pattern(width * height), width);
  return read_array(array, width, height) == pattern(width * height);
}

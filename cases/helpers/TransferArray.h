// An array with elements of 1, 4 or 16 bytes, as large as a box's pitch and rows.
class TransferArray {
 public:
  // With no slices, it is a 2D array. With one row as well, it is a 1D array.
  TransferArray(const Box& box, size_t slices, size_t element)
      : pitch_(box.pitch), extent_(make_hipExtent(box.pitch / element, box.rows, slices)) {
    hipChannelFormatDesc format = byte_format();
    if (element > 1) format.x = 32;
    if (element > 4) format.y = format.z = format.w = 32;
    if (slices > 0) {
      REQUIRE(hipMalloc3DArray(&array_, &format, extent_, hipArrayDefault));
    } else {
      const size_t height = box.rows > 1 ? box.rows : 0;
      REQUIRE(hipMallocArray(&array_, &format, extent_.width, height, hipArrayDefault));
    }
  }
  TransferArray(const TransferArray&) = delete;
  ~TransferArray() { CLEANUP(hipFreeArray(array_)); }

  operator hipArray_t() const { return array_; }
  size_t size() const { return pitch_ * extent_.height * std::max<size_t>(extent_.depth, 1); }

  void write(Bytes bytes) {
    if (extent_.depth == 0) return write_array(array_, bytes, pitch_);
    hipMemcpy3DParms copy = whole(hipMemcpyHostToDevice);
    copy.srcPtr = pitched(bytes);
    copy.dstArray = array_;
    REQUIRE(hipMemcpy3D(&copy));
    REQUIRE(hipDeviceSynchronize());
  }

  Bytes read() const {
    if (extent_.depth == 0) return read_array(array_, pitch_, extent_.height);
    Bytes bytes(size());
    hipMemcpy3DParms copy = whole(hipMemcpyDeviceToHost);
    copy.srcArray = array_;
    copy.dstPtr = pitched(bytes);
    REQUIRE(hipMemcpy3D(&copy));
    return bytes;
  }

 private:
  hipMemcpy3DParms whole(hipMemcpyKind kind) const {
    hipMemcpy3DParms copy{};
    copy.extent = extent_;
    copy.kind = kind;
    return copy;
  }

  hipPitchedPtr pitched(Bytes& bytes) const {
    return make_hipPitchedPtr(bytes.data(), pitch_, extent_.width, extent_.height);
  }

  size_t pitch_;
  hipExtent extent_;
  hipArray_t array_ = nullptr;
};

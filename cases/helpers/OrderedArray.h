// An array that is read and written whole, as a buffer is. It has no guards.
class OrderedArray : public Buffer {
 public:
  OrderedArray(size_t width, size_t rows)
      : Buffer(width * rows), width_(width), array_(width, rows > 1 ? rows : 0) {
    base_ = unused_.data();
  }

  operator hipArray_t() const { return array_; }

 private:
  void store(void*, const void* from, size_t size) override {
    const auto* bytes = static_cast<const unsigned char*>(from);
    write_array(array_, Bytes(bytes, bytes + size), width_);
  }

  void load(void* to, const void*, size_t size) const override {
    std::memcpy(to, read_array(array_, width_, size / width_).data(), size);
  }

  size_t width_;
  Array array_;
  Bytes unused_ = Bytes(guarded_size());
};

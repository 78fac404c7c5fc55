// Device memory. Reading and writing it go through the null stream.
class DeviceBuffer : public Buffer {
 public:
  explicit DeviceBuffer(size_t size) : Buffer(size) {
    void* memory = nullptr;
    REQUIRE(hipMalloc(&memory, guarded_size()));
    adopt(memory);
  }

  template <typename T>
  explicit DeviceBuffer(const std::vector<T>& values) : DeviceBuffer(values.size() * sizeof(T)) {
    write(values);
  }

  ~DeviceBuffer() override { CLEANUP(hipFree(base_)); }

 private:
  void store(void* to, const void* from, size_t size) override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyHostToDevice));
    // An upload from pageable memory may return early, and a non-blocking stream would race it.
    REQUIRE(hipStreamSynchronize(nullptr));
  }

  void load(void* to, const void* from, size_t size) const override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDeviceToHost));
  }
};

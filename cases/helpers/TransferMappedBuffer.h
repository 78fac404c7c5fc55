// Registered host memory that is reached only through its device pointer.
class TransferMappedBuffer : public Buffer {
 public:
  explicit TransferMappedBuffer(size_t size) : Buffer(size), host_(size) {
    void* memory = nullptr;
    REQUIRE(hipHostGetDevicePointer(&memory, host_.base(), 0));
    adopt(memory);
  }

  // The same memory, as the host sees it.
  RegisteredBuffer& host() { return host_; }

 private:
  void store(void* to, const void* from, size_t size) override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDefault));
    REQUIRE(hipStreamSynchronize(nullptr));
  }

  void load(void* to, const void* from, size_t size) const override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDefault));
  }

  RegisteredBuffer host_;
};

// A device variable as a buffer. `Locate` gives its address.
template <void* (*Locate)()>
class TransferSymbolBuffer : public Buffer {
 public:
  explicit TransferSymbolBuffer(size_t size) : Buffer(size) { adopt(Locate()); }

 private:
  void store(void* to, const void* from, size_t size) override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyHostToDevice));
    REQUIRE(hipStreamSynchronize(nullptr));
  }

  void load(void* to, const void* from, size_t size) const override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDeviceToHost));
  }
};

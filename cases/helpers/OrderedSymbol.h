// A device variable as a buffer. Its data starts at the offset `kGuardSize`.
class OrderedSymbol : public Buffer {
 public:
  OrderedSymbol(void* address, size_t size) : Buffer(size) { adopt(address); }

 private:
  void store(void* to, const void* from, size_t size) override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyHostToDevice));
    REQUIRE(hipStreamSynchronize(nullptr));
  }

  void load(void* to, const void* from, size_t size) const override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDeviceToHost));
  }
};

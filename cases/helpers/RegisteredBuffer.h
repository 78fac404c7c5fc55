// Whole pages of host memory, registered with the runtime. Reading it waits for nothing.
class RegisteredBuffer : public Buffer {
 public:
  explicit RegisteredBuffer(size_t size) : Buffer(size) {
    constexpr size_t kLargestPage = 1 << 16;
    const size_t rounded = (guarded_size() / kLargestPage + 1) * kLargestPage;
    adopt(std::aligned_alloc(kLargestPage, rounded));
    REQUIRE(hipHostRegister(base_, rounded, hipHostRegisterDefault));
  }

  template <typename T>
  explicit RegisteredBuffer(const std::vector<T>& values)
      : RegisteredBuffer(values.size() * sizeof(T)) {
    write(values);
  }

  ~RegisteredBuffer() override {
    CLEANUP(hipHostUnregister(base_));
    std::free(base_);
  }
};

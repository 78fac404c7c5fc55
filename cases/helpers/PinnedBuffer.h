// Pinned host memory. Reading it waits for nothing.
class PinnedBuffer : public Buffer {
 public:
  explicit PinnedBuffer(size_t size) : Buffer(size) {
    void* memory = nullptr;
    REQUIRE(hipHostMalloc(&memory, guarded_size(), hipHostMallocDefault));
    adopt(memory);
  }

  template <typename T>
  explicit PinnedBuffer(const std::vector<T>& values) : PinnedBuffer(values.size() * sizeof(T)) {
    write(values);
  }

  ~PinnedBuffer() override { CLEANUP(hipHostFree(base_)); }
};

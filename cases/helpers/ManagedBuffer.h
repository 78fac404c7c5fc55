// Managed memory. Reading it waits for nothing.
class ManagedBuffer : public Buffer {
 public:
  explicit ManagedBuffer(size_t size) : Buffer(size) {
    void* memory = nullptr;
    REQUIRE(hipMallocManaged(&memory, guarded_size(), hipMemAttachGlobal));
    adopt(memory);
  }

  template <typename T>
  explicit ManagedBuffer(const std::vector<T>& values) : ManagedBuffer(values.size() * sizeof(T)) {
    write(values);
  }

  ~ManagedBuffer() override { CLEANUP(hipFree(base_)); }
};

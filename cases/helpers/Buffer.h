// Memory between two guard zones, preset so that a missing write and an overrun both show.
class Buffer {
 public:
  static constexpr size_t kGuardSize = 512;
  static constexpr int kBlank = 0xEE;

  Buffer(const Buffer&) = delete;
  virtual ~Buffer() = default;

  template <typename T = unsigned char>
  T* data() const {
    return reinterpret_cast<T*>(base_ + kGuardSize);
  }
  size_t size() const { return size_; }
  // Where the allocation itself starts.
  unsigned char* base() const { return base_; }

  template <typename T = unsigned char>
  std::vector<T> read() const {
    return fetch<T>(kGuardSize, size_);
  }

  template <typename T>
  void write(const std::vector<T>& values) {
    store(data(), values.data(), values.size() * sizeof(T));
  }

  bool is_blank() const { return read() == Bytes(size_, kBlank); }

  bool guards_intact() const {
    const Bytes guard(kGuardSize, kBlank);
    return fetch(0, kGuardSize) == guard && fetch(kGuardSize + size_, kGuardSize) == guard;
  }

 protected:
  explicit Buffer(size_t size) : size_(size) {}

  size_t guarded_size() const { return size_ + 2 * kGuardSize; }

  void adopt(void* memory) {
    base_ = static_cast<unsigned char*>(memory);
    store(base_, Bytes(guarded_size(), kBlank).data(), guarded_size());
  }

  virtual void store(void* to, const void* from, size_t size) { std::memcpy(to, from, size); }
  virtual void load(void* to, const void* from, size_t size) const { std::memcpy(to, from, size); }

  unsigned char* base_ = nullptr;

 private:
  template <typename T = unsigned char>
  std::vector<T> fetch(size_t offset, size_t size) const {
    std::vector<T> values(size / sizeof(T));
    // Neither zero nor blank, so that a read-back that does nothing cannot pass.
    std::memset(static_cast<void*>(values.data()), 0xD5, values.size() * sizeof(T));
    load(values.data(), base_ + offset, values.size() * sizeof(T));
    return values;
  }

  size_t size_;
};

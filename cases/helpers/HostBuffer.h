// Plain, pageable host memory.
class HostBuffer : public Buffer {
 public:
  explicit HostBuffer(size_t size) : Buffer(size) { adopt(new unsigned char[guarded_size()]); }

  template <typename T>
  explicit HostBuffer(const std::vector<T>& values) : HostBuffer(values.size() * sizeof(T)) {
    write(values);
  }

  ~HostBuffer() override { delete[] base_; }
};

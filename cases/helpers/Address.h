// The virtual memory calls take a pointer in ROCm's headers, and an integer in NVIDIA's wrappers.
class Address {
 public:
  struct Output {
    Address* address;
    operator void**() const { return &address->pointer_; }
    operator unsigned long long*() const { return &address->integer_; }
  };

  Output output() { return {this}; }
  void* get() const { return pointer_ ? pointer_ : reinterpret_cast<void*>(integer_); }
  operator void*() const { return get(); }
  operator unsigned long long() const { return reinterpret_cast<uintptr_t>(get()); }

 private:
  void* pointer_ = nullptr;
  unsigned long long integer_ = 0;
};

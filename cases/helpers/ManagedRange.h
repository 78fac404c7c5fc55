// Whole pages of managed memory, on a device that can take advice about them.
class ManagedRange {
 public:
  static constexpr size_t kSize = 1 << 16;

  ManagedRange() { REQUIRE(hipMallocManaged(&start_, kSize, hipMemAttachGlobal)); }
  ManagedRange(const ManagedRange&) = delete;
  ~ManagedRange() { CLEANUP(hipFree(start_)); }

  void* data() const { return start_; }
  int attribute(hipMemRangeAttribute which) const {
    int value = 12345;
    REQUIRE(hipMemRangeGetAttribute(&value, sizeof value, which, start_, kSize));
    return value;
  }

 private:
  void* start_ = nullptr;
};

// Device memory of more than 4 GiB. Only windows are written and read: at both ends, and across the
// offsets at which a signed and an unsigned 32-bit number wrap.
class TransferHugeBuffer {
 public:
  static constexpr size_t kPitch = 1 << 20, kRows = 4099, kSize = kPitch * kRows;
  static constexpr size_t kWindow = 4096, kSampled = 4 * kWindow;

  explicit TransferHugeBuffer(const Bytes& windows) {
    transfer_needs_room(32);
    REQUIRE(hipMalloc(&memory_, kSize));
    for (size_t i = 0; i < 4; ++i) {
      REQUIRE(hipMemcpy(window(i), &windows[i * kWindow], kWindow, hipMemcpyHostToDevice));
    }
    REQUIRE(hipDeviceSynchronize());
  }
  TransferHugeBuffer(const TransferHugeBuffer&) = delete;
  ~TransferHugeBuffer() { CLEANUP(hipFree(memory_)); }

  unsigned char* data() const { return static_cast<unsigned char*>(memory_); }

  Bytes windows() const {
    Bytes bytes(kSampled);
    REQUIRE(hipDeviceSynchronize());
    for (size_t i = 0; i < 4; ++i) {
      REQUIRE(hipMemcpy(&bytes[i * kWindow], window(i), kWindow, hipMemcpyDeviceToHost));
    }
    return bytes;
  }

 private:
  unsigned char* window(size_t index) const {
    const size_t starts[] = {0, (size_t{1} << 31) - 2048, (size_t{1} << 32) - 1024,
                             kSize - kWindow};
    return data() + starts[index];
  }

  void* memory_ = nullptr;
};

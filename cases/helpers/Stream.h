// A stream that does not wait for the null stream, unless the flags say so.
class Stream {
 public:
  Stream() : Stream(hipStreamNonBlocking) {}
  template <typename Flags>
  explicit Stream(Flags flags) {
    REQUIRE(hipStreamCreateWithFlags(&stream_, flags));
  }
  Stream(const Stream&) = delete;
  ~Stream() { CLEANUP(hipStreamDestroy(stream_)); }

  operator hipStream_t() const { return stream_; }

 private:
  hipStream_t stream_ = nullptr;
};

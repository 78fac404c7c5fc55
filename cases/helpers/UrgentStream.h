// A non-blocking stream of the greatest priority that the device has.
class UrgentStream {
 public:
  UrgentStream() {
    int least = 0, greatest = 0;
    REQUIRE(hipDeviceGetStreamPriorityRange(&least, &greatest));
    REQUIRE(hipStreamCreateWithPriority(&stream_, hipStreamNonBlocking, greatest));
  }
  UrgentStream(const UrgentStream&) = delete;
  ~UrgentStream() { CLEANUP(hipStreamDestroy(stream_)); }

  operator hipStream_t() const { return stream_; }

 private:
  hipStream_t stream_ = nullptr;
};

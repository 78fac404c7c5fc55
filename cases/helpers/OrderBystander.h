// A blocking stream that is held. Work on the per-thread stream passes it, and work on the null
// stream cannot.
class OrderBystander {
 public:
  OrderBystander() {
    // Not a callback, since a runtime may run them all on the thread that the gate holds.
    const Event reached;
    REQUIRE(hipEventRecord(reached, hipStreamPerThread));
    REQUIRE(hipStreamSynchronize(hipStreamPerThread));
    SKIP_UNLESS(is_still_held(), "the per-thread stream cannot run beside a blocking stream");
  }
  ~OrderBystander() {
    gate_.open();
    CLEANUP(hipStreamSynchronize(stream_));
  }

  bool is_still_held() const { return !gate_.has_passed(); }

 private:
  const Stream stream_{hipStreamDefault};
  Gate gate_{stream_, 2000};
};

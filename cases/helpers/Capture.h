// Captures a stream, and ends the capture if the case stops early. Make it after the buffers:
// allocating, freeing and reading device memory all break an open capture.
class Capture {
 public:
  enum Begun { kBegun };

  explicit Capture(hipStream_t stream, hipStreamCaptureMode mode = hipStreamCaptureModeGlobal)
      : stream_(stream) {
    REQUIRE(hipStreamBeginCapture(stream, mode));
  }
  // Guards a capture that another call began.
  Capture(hipStream_t stream, Begun) : stream_(stream) {}
  Capture(const Capture&) = delete;

  ~Capture() {
    // Ending an invalidated capture fails by design, so the status is not reported.
    hipGraph_t graph = nullptr;
    if (open_ && hipStreamEndCapture(stream_, &graph) == hipSuccess && graph) {
      CLEANUP(hipGraphDestroy(graph));
    }
  }

  // The caller owns the result: `Graph graph(capture.end());`
  hipGraph_t end() {
    hipGraph_t graph = nullptr;
    REQUIRE(hipStreamEndCapture(release(), &graph));
    return graph;
  }

  // For a case that ends the capture itself.
  hipStream_t release() {
    open_ = false;
    return stream_;
  }

 private:
  hipStream_t stream_;
  bool open_ = true;
};

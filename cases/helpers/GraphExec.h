class GraphExec {
 public:
  explicit GraphExec(hipGraph_t graph) {
    REQUIRE(hipGraphInstantiate(&exec_, graph, nullptr, nullptr, 0));
  }
  // Takes over an executable graph that another call made.
  explicit GraphExec(hipGraphExec_t exec) : exec_(exec) {}
  GraphExec(const GraphExec&) = delete;
  ~GraphExec() {
    if (exec_) CLEANUP(hipGraphExecDestroy(exec_));
  }

  operator hipGraphExec_t() const { return exec_; }

  // Launches the graph and waits for it.
  void run(hipStream_t stream = nullptr) const {
    REQUIRE(hipGraphLaunch(exec_, stream));
    REQUIRE(hipStreamSynchronize(stream));
  }

 private:
  hipGraphExec_t exec_ = nullptr;
};

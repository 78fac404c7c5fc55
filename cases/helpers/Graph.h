class Graph {
 public:
  Graph() { REQUIRE(hipGraphCreate(&graph_, 0)); }
  // Takes over a graph that another call made.
  explicit Graph(hipGraph_t graph) : graph_(graph) {}
  Graph(const Graph&) = delete;
  ~Graph() {
    if (graph_) CLEANUP(hipGraphDestroy(graph_));
  }

  operator hipGraph_t() const { return graph_; }

 private:
  hipGraph_t graph_ = nullptr;
};

// Runs a graph that allocates this much and frees it again.
inline void run_allocating_graph(size_t size) {
  Graph graph;
  hipMemAllocNodeParams allocation = allocation_of(size);
  hipGraphNode_t allocate = nullptr, release = nullptr;
  REQUIRE(hipGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &allocation));
  REQUIRE(hipGraphAddMemFreeNode(&release, graph, &allocate, 1, allocation.dptr));
  GraphExec(graph).run();
}

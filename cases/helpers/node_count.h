inline size_t node_count(hipGraph_t graph) {
  size_t count = 12345;
  REQUIRE(hipGraphGetNodes(graph, nullptr, &count));
  return count;
}

inline size_t edge_count(hipGraph_t graph) {
  size_t count = 12345;
  REQUIRE(hipGraphGetEdges(graph, nullptr, nullptr, &count));
  return count;
}

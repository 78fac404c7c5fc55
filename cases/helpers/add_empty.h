inline hipGraphNode_t add_empty(hipGraph_t graph, std::vector<hipGraphNode_t> after = {}) {
  hipGraphNode_t node = nullptr;
  REQUIRE(hipGraphAddEmptyNode(&node, graph, after.empty() ? nullptr : after.data(), after.size()));
  return node;
}

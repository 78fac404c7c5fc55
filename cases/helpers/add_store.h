inline hipGraphNode_t add_store(hipGraph_t graph, const Buffer& out, int value) {
  StoreArguments arguments(out, value);
  const auto parameters = arguments.node<hipKernelNodeParams>((const void*)store_value);
  hipGraphNode_t node = nullptr;
  REQUIRE(hipGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  return node;
}

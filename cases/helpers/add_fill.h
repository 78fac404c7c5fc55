inline hipGraphNode_t add_fill(hipGraph_t graph, const Buffer& buffer, unsigned value,
                               hipGraphNode_t after = nullptr) {
  const hipMemsetParams fill = fill_of(buffer, value);
  hipGraphNode_t node = nullptr;
  REQUIRE(hipGraphAddMemsetNode(&node, graph, after ? &after : nullptr, after ? 1 : 0, &fill));
  return node;
}

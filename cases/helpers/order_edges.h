// The edges that lead to some nodes, as text such as "0>2 1>3", where each number is a node's
// place.
inline std::string order_edges(const std::vector<hipGraphNode_t>& nodes) {
  std::vector<std::string> edges;
  for (const hipGraphNode_t node : nodes) {
    size_t count = 0;
    REQUIRE(hipGraphNodeGetDependencies(node, nullptr, &count));
    std::vector<hipGraphNode_t> before(count);
    if (count > 0) REQUIRE(hipGraphNodeGetDependencies(node, before.data(), &count));
    for (const hipGraphNode_t from : before) {
      edges.push_back(order_places({from}, nodes) + ">" + order_places({node}, nodes));
    }
  }
  std::sort(edges.begin(), edges.end());
  std::string text;
  for (const std::string& edge : edges) text += (text.empty() ? "" : " ") + edge;
  return text;
}

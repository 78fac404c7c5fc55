// The edges of a graph as text such as "0>2 1>3", with each node given by its place in `nodes`.
inline std::string order_edges(hipGraph_t graph, const std::vector<hipGraphNode_t>& nodes) {
  size_t count = edge_count(graph);
  std::vector<hipGraphNode_t> from(count), to(count);
  if (count > 0) REQUIRE(hipGraphGetEdges(graph, from.data(), to.data(), &count));
  std::vector<std::string> edges;
  for (size_t i = 0; i < from.size(); ++i) {
    edges.push_back(order_places({from[i]}, nodes) + ">" + order_places({to[i]}, nodes));
  }
  std::sort(edges.begin(), edges.end());
  std::string text;
  for (const std::string& edge : edges) text += (text.empty() ? "" : " ") + edge;
  return text;
}

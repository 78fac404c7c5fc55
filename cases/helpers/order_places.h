// The places of some nodes among at most ten, as sorted digits. An unknown node is "?".
inline std::string order_places(const std::vector<hipGraphNode_t>& some,
                                const std::vector<hipGraphNode_t>& nodes) {
  std::string places;
  for (const hipGraphNode_t node : some) {
    const auto found = std::find(nodes.begin(), nodes.end(), node);
    places += found == nodes.end() ? '?' : static_cast<char>('0' + (found - nodes.begin()));
  }
  std::sort(places.begin(), places.end());
  return places;
}

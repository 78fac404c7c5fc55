// The shared tables of counts and of shapes of graphs. transfer_shapes.h has those of sizes.
#pragma once

#include <set>

#include "graphs.h"

// One, odd, just past a warp, and just past what 8 and 10 bits can count.
inline std::vector<size_t> hard_counts() { return {1, 3, 33, 257, 1025}; }

// Runs a check with each count. It gives "none", or the first count for which that is false.
template <typename Check>
std::string first_wrong_count(Check is_right) {
  for (const size_t count : hard_counts()) {
    if (!is_right(count)) return "a count of " + std::to_string(count);
  }
  return "none";
}

template <typename Handle>
bool are_the_same_handles(const std::vector<Handle>& some, const std::vector<Handle>& others) {
  return std::multiset<Handle>(some.begin(), some.end()) ==
         std::multiset<Handle>(others.begin(), others.end());
}

inline std::vector<hipGraphNode_t> dependencies_of(hipGraphNode_t node) {
  size_t count = 0;
  REQUIRE(hipGraphNodeGetDependencies(node, nullptr, &count));
  std::vector<hipGraphNode_t> nodes(count);
  if (count > 0) REQUIRE(hipGraphNodeGetDependencies(node, nodes.data(), &count));
  return nodes;
}

// Whether an edge leads from one node to a later one, for each shape of graph.
using GraphShape = bool (*)(int from, int to);
inline bool has_every_edge(int, int) { return true; }
inline bool has_layered_edge(int from, int to) { return from / 3 + 1 == to / 3; }
inline bool has_tree_edge(int from, int to) { return from == (to - 1) / 2; }
inline bool has_scattered_edge(int from, int to) { return (from * 7 + to * to * 3) % 5 < 2; }

// Each node notes that it ran, and whether all those before it had.
__global__ void visit(int* visits, int node, unsigned earlier) {
  bool is_in_turn = true;
  for (int other = 0; other < node; ++other) {
    if (earlier >> other & 1) is_in_turn &= visits[other] > visits[node];
  }
  visits[node] += is_in_turn ? 1 : 100;
}

// A node that takes a while, and counts when it is done.
inline hipGraphNode_t add_pause(hipGraph_t graph, const Counter& done) {
  hipHostNodeParams pause{};
  pause.userData = done.data();
  pause.fn = [](void* count) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    Counter::bump(count);
  };
  hipGraphNode_t node = nullptr;
  REQUIRE(hipGraphAddHostNode(&node, graph, nullptr, 0, &pause));
  return node;
}

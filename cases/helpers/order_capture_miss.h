// Whether captured work waits for a launch, is done at each one, and is part of the stream's chain.
inline std::string order_capture_miss(OrderedWork& work) {
  const Stream stream, other;
  work.warm_up(stream);
  work.prepare(1);
  Capture capture(stream);
  REQUIRE(work.call(stream));
  REQUIRE(work.call(stream));
  const Graph graph(capture.end());
  REQUIRE(hipDeviceSynchronize());
  if (work.output() != blank(work.size())) return "it ran during the capture";

  const GraphExec exec(graph);
  unsigned launch = 0;
  for (const hipStream_t on : {hipStream_t(stream), hipStream_t(stream), hipStream_t(other)}) {
    work.prepare(++launch + 1);
    exec.run(on);
    if (work.output() != work.result_for(launch + 1)) {
      return "its result is wrong after launch " + std::to_string(launch);
    }
  }
  hipGraphNode_t roots[16] = {};
  size_t count = 16;
  REQUIRE(hipGraphGetRootNodes(graph, roots, &count));
  return roots[1] ? "the second of two calls does not depend on the first" : "none";
}

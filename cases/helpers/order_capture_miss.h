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

  size_t roots = 0;
  REQUIRE(hipGraphGetRootNodes(graph, nullptr, &roots));
  if (roots != 1) return "two calls in a row left " + std::to_string(roots) + " root nodes";

  const GraphExec exec(graph);
  unsigned launch = 0;
  for (const hipStream_t on : {hipStream_t(stream), hipStream_t(stream), hipStream_t(other)}) {
    work.prepare(++launch + 1);
    exec.run(on);
    if (work.output() != work.result_for(launch + 1)) {
      return "its result is wrong after launch " + std::to_string(launch);
    }
  }
  return "none";
}

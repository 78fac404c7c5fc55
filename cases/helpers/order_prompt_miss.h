// Whether the call returns while its stream is held, and does its work afterwards.
inline std::string order_prompt_miss(OrderedWork& work) {
  const Stream stream;
  work.warm_up(stream);
  work.prepare(2);
  Gate gate(stream, 1500);
  SKIP_UNLESS(!gate.has_passed(), "an earlier call waited for the stream");
  REQUIRE(work.call(stream));
  const bool has_waited = gate.has_passed();
  gate.open();
  REQUIRE(hipDeviceSynchronize());
  if (has_waited) return "the call waited for its stream";
  return work.output() == work.result_for(2) ? "none" : "its result is wrong";
}

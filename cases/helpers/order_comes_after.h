// Shows whether a stream's next work waits for a gate elsewhere. That work is an event's record,
// since a runtime may run all callbacks on one thread, where they would wait for any gate.
inline bool order_comes_after(hipStream_t stream, const Gate& gate) {
  const Event reached;
  REQUIRE(hipEventRecord(reached, stream));
  REQUIRE(hipEventSynchronize(reached));
  const bool has_waited = gate.has_passed();
  REQUIRE(hipDeviceSynchronize());
  return has_waited;
}

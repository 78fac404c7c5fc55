// Whether a call that is given no stream uses its thread's own. The null stream would keep the same
// order, but would also wait for a blocking stream that is held.
inline std::string order_spt_miss(OrderedWork& work) {
  work.warm_up(nullptr);
  const std::string miss = work.miss_between(hipStreamPerThread, nullptr);
  if (miss != "none") return miss;
  work.prepare(2);
  const OrderBystander bystander;
  REQUIRE(work.call(nullptr));
  REQUIRE(hipStreamSynchronize(hipStreamPerThread));
  return bystander.is_still_held() ? "none" : "it waited for an unrelated blocking stream";
}

// Whether the work keeps its place on the per-thread stream.
inline std::string order_per_thread_miss(OrderedWork& work) {
  work.warm_up(Stream());
  return work.miss_between(hipStreamPerThread, hipStreamPerThread);
}

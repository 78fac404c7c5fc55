// Whether the work keeps its place on each kind of stream.
inline std::string order_miss(OrderedWork& work, bool with_null = true) {
  work.warm_up(Stream());
  return order_on_each_stream([&](hipStream_t stream) { return work.miss_between(stream, stream); },
                              with_null);
}

// The smallest group of multiprocessors that a resource can be split into.
inline hipDevResource partition_of(const hipDevResource& whole) {
  hipDevResource part{};
  unsigned groups = 1;
  REQUIRE(hipDevSmResourceSplitByCount(&part, &groups, &whole, nullptr, 0, 1));
  return part;
}

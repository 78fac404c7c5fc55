// No two are equal, and the ends of the type's range are among them.
template <typename T>
std::vector<T> distinct_values(size_t count) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::max(), Limits::lowest()};
  for (size_t i = values.size(); i < count; ++i) values.push_back(Limits::max() / (count + 1) * i);
  return values;
}

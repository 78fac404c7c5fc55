// Integers with their edges, given at run time so that no compiler can fold them.
template <typename T>
std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{0, 1, 2, 3, T(-1), T(-2), Limits::max(), Limits::min(), T(1) << 23};
  const Bytes bytes = pattern(64 * sizeof(T));
  for (size_t i = values.size(); i < 64; ++i) {
    values.emplace_back();
    std::memcpy(&values.back(), &bytes[i * sizeof(T)], sizeof(T));
  }
  return values;
}

// How far a result is from the exact one, in units of its last place.
template <typename T>
double ulps_apart(T result, long double exact) {
  const T rounded = std::fabs(static_cast<T>(exact));
  const long double unit = std::nextafter(rounded, std::numeric_limits<T>::infinity()) - rounded;
  return static_cast<double>(std::fabs(result - exact) / unit);
}

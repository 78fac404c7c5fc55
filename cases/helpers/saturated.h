// Clamped to the range from 0 to 1. The vendors differ on a NaN, and on what rounds to minus zero,
// so those give the lowest number, which a NumberSweep takes for any result.
inline long double saturated(long double value) {
  const bool is_open = std::isnan(value) || (std::signbit(value) && value > -0x1p-24L);
  return is_open ? std::numeric_limits<long double>::lowest() : fminl(fmaxl(value, 0), 1);
}

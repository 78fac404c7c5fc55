// x * y + z for 16-bit operands. An inexact sum is moved off any tie, so that rounding it again to
// 16 bits gives what rounding once would.
inline long double fma_to_odd(long double x, long double y, long double z) {
  const long double product = x * y, sum = product + z;
  const long double lost = fabsl(product) > fabsl(z) ? z - (sum - product) : product - (sum - z);
  if (!std::isfinite(sum) || lost == 0) return sum;
  const int last_digit = ilogbl(sum) + 1 - std::numeric_limits<long double>::digits;
  const bool is_odd = fmodl(scalbnl(sum, -last_digit), 2) != 0;
  return is_odd ? sum : nextafterl(sum, copysignl(INFINITY, lost));
}

// The right results of device functions that the host's library lacks.
#pragma once

#include <functional>

#include "numbers.h"

// The functions of the device library that the host's lacks, in long double.
namespace exact_maths {

constexpr long double kPi = 3.14159265358979323846264338327950288L;

inline long double sin_pi(long double x) {
  const long double turn = remainderl(x, 2);
  const long double near = fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn;
  return near == 0 ? copysignl(0, x) : sinl(kPi * near);
}

inline long double cos_pi(long double x) {
  const long double turn = fabsl(remainderl(x, 2));
  return turn < 0.25 ? cosl(kPi * turn) : sin_pi(0.5 - turn);
}

inline long double scaled_erfc(long double x) {
  const long double square = x * x;
  if (x < -100) return INFINITY;
  // What rounding took from the square would be magnified by the exponential.
  if (!(x > 50)) return expl(square) * (1 + fmal(x, x, -square)) * erfcl(x);
  long double sum = 1, term = 1;
  for (int n = 1; n < 10; ++n) sum += term *= (0.5L - n) / square;
  return sum / (x * sqrtl(kPi));
}

inline long double normal_cdf(long double x) {
  if (fabsl(x) > 100) return x > 0;
  const long double root = sqrtl(0.5L), t = -x * root;
  const long double lost = fmal(-x, root, -t) - x * fmal(-root, root, 0.5L) / (2 * root);
  return erfcl(t) / 2 - lost * expl(-t * t) / sqrtl(kPi);
}

inline long double inverse_erfc(long double y);

// By Newton's method, as is the next one.
inline long double inverse_erf(long double y) {
  if (fabsl(y) > 0.5) return copysignl(inverse_erfc(1 - fabsl(y)), y);
  long double x = y;
  for (int i = 0; i < 8 && y != 0; ++i) x -= (erfl(x) - y) * sqrtl(kPi) / 2 * expl(x * x);
  return x;
}

inline long double inverse_erfc(long double y) {
  if (y > 1.5) return -inverse_erfc(2 - y);
  if (y >= 0.5) return inverse_erf(1 - y);
  long double x = sqrtl(-logl(y));
  for (int i = 0; i < 8 && y > 0; ++i) x += logl(erfcl(x) / y) * sqrtl(kPi) / 2 * scaled_erfc(x);
  return x;
}

// An infinite coordinate wins over a NaN, as in hypot.
inline long double length(long double x, long double y, long double z = 0, long double w = 0) {
  return hypotl(hypotl(x, y), hypotl(z, w));
}

}  // namespace exact_maths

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

// Clamped to the range from 0 to 1. The vendors differ on a NaN, and on what rounds to minus zero,
// so those give the lowest number, which a NumberSweep takes for any result.
inline long double saturated(long double value) {
  const bool is_open = std::isnan(value) || (std::signbit(value) && value > -0x1p-24L);
  return is_open ? std::numeric_limits<long double>::lowest() : fminl(fmaxl(value, 0), 1);
}

// The sign and the lowest three bits of the quotient that remquo gives, or NaN if it has none.
inline long double quotient_bits(long double x, long double y) {
  int quotient = 0;
  return std::isnan(remquol(x, y, &quotient)) ? NAN : quotient % 8;
}

// Counts upwards from `base`, and from 1. NaN, which no result is held against, if there is none.
inline long double nth_set_bit(uint64_t mask, unsigned base, unsigned n) {
  for (unsigned position = base; position < 64; ++position) {
    if ((mask >> position & 1) && --n == 0) return position;
  }
  return NAN;
}

template <typename T>
T reversed_bits(T value) {
  T reversed = 0;
  for (size_t bit = 0; bit < 8 * sizeof(T); ++bit) reversed = reversed << 1 | (value >> bit & 1);
  return reversed;
}

// Each of the selector's four lowest hexadecimal digits names one of eight bytes.
inline uint32_t selected_bytes(uint64_t bytes, uint32_t selector) {
  uint32_t result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
  return result;
}

inline Reals sine_and_cosine(const Reals& v) { return {sinl(v[0]), cosl(v[0])}; }

// Adding 0 takes the sign off a zero.
inline Reals sine_and_cosine_of_pi_times(const Reals& v) {
  return {exact_maths::sin_pi(v[0]) + 0, exact_maths::cos_pi(v[0]) + 0};
}

inline Reals remainder_and_quotient(const Reals& v) {
  return {remainderl(v[0], v[1]), quotient_bits(v[0], v[1])};
}

inline Reals fraction_and_exponent(const Reals& v) {
  const Real x = v[0];
  if (x == 0) return {x, 0};
  return {std::isfinite(x) ? scalbnl(x, -ilogbl(x) - 1) : x, logbl(x) + 1};
}

inline Reals fraction_and_whole_part(const Reals& v) {
  const Real x = v[0];
  return {copysignl(std::isinf(x) ? 0 : x - truncl(x), x), truncl(x)};
}

// The zero at one half may have either sign.
inline Real inverse_normal_cdf(Real x) {
  return x == 0.5 ? kAny : -sqrtl(2) * exact_maths::inverse_erfc(2 * x);
}

// No bound in ULP holds in the range where it crosses zero again and again.
inline Real lgamma_where_bounded(Real x) { return x > -23.0001 && x < -2.2637 ? kAny : lgammal(x); }

// Of two zeros, either may be the lesser or the greater.
inline Real lesser_number(Real x, Real y) { return x == 0 && y == 0 ? kAny : fminl(x, y); }
inline Real greater_number(Real x, Real y) { return x == 0 && y == 0 ? kAny : fmaxl(x, y); }
inline Real lesser_or_nan(Real x, Real y) {
  return std::isunordered(x, y) ? NAN : lesser_number(x, y);
}
inline Real greater_or_nan(Real x, Real y) {
  return std::isunordered(x, y) ? NAN : greater_number(x, y);
}

// These three leave every other value unjudged.
inline Real only_if_zero(Real value) { return value == 0 ? value : kAny; }
inline Real only_if_a_float_holds(Real value) { return float(value) == value ? value : kAny; }
inline Real only_if_whole_half(Real value) {
  return value == truncl(value) && fabsl(value) <= 2048 ? value : kAny;
}

inline Real clamped_if_finite(Real x, Real largest) {
  return std::isfinite(x) ? fminl(fmaxl(x, -largest), largest) : kAny;
}

// `if_nan` is the answer where an operand is a NaN.
template <typename Relation>
Real relation_holds(Real x, Real y, Real if_nan) {
  return std::isunordered(x, y) ? if_nan : Relation()(x, y);
}

// The same for both halves of two pairs.
template <typename Relation>
Real relation_holds_twice(const Reals& v, Real if_nan) {
  const Real low = relation_holds<Relation>(v[0], v[2], if_nan);
  const Real high = relation_holds<Relation>(v[1], v[3], if_nan);
  return low == kAny || high == kAny ? kAny : low != 0 && high != 0;
}

template <typename T>
T high_half_of_product(T x, T y) {
  using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
  return static_cast<T>(Wide{x} * y >> 8 * sizeof(T));
}

// Both shift the two words as one. The first gives the high word, and the second the low one.
inline uint32_t funnelled_left(uint32_t low, uint32_t high, unsigned shift) {
  return (uint64_t{high} << 32 | low) << shift >> 32;
}
inline uint32_t funnelled_right(uint32_t low, uint32_t high, unsigned shift) {
  return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> shift);
}

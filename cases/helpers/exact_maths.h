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

// The sign and the lowest three bits of the quotient that remquo gives, or NaN if it has none.
inline long double quotient_bits(long double x, long double y) {
  int quotient = 0;
  return std::isnan(remquol(x, y, &quotient)) ? NAN : quotient % 8;
}

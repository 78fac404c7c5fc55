// Counts upwards from `base`, and from 1. NaN, which no result is held against, if there is none.
inline long double nth_set_bit(uint64_t mask, unsigned base, unsigned n) {
  for (unsigned position = base; position < 64; ++position) {
    if ((mask >> position & 1) && --n == 0) return position;
  }
  return NAN;
}

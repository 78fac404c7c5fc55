template <typename T>
T reversed_bits(T value) {
  T reversed = 0;
  for (size_t bit = 0; bit < 8 * sizeof(T); ++bit) reversed = reversed << 1 | (value >> bit & 1);
  return reversed;
}

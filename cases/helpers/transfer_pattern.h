// A pattern that is quick to make at any size. Its period is prime, so a misplaced chunk shows.
inline Bytes transfer_pattern(size_t size, unsigned seed = 1) {
  const Bytes period = pattern(std::min<size_t>(size, 65521), seed);
  Bytes bytes(size);
  for (size_t at = 0; at < size; at += period.size()) {
    std::memcpy(&bytes[at], period.data(), std::min(period.size(), size - at));
  }
  return bytes;
}

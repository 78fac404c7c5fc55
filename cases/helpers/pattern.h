// Bytes that repeat only after a long way, so that a shifted or partial copy shows.
inline Bytes pattern(size_t size, unsigned seed = 1) {
  Bytes bytes(size);
  uint32_t state = seed * 2654435761u + 1;
  for (unsigned char& byte : bytes) {
    state = state * 1664525u + 1013904223u;
    byte = static_cast<unsigned char>(state >> 24);
  }
  return bytes;
}

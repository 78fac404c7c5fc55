// An output whose every byte is a sentinel, so that a call that never writes it shows.
template <typename T>
T unwritten() {
  T value;
  std::memset(static_cast<void*>(&value), 0x5A, sizeof value);
  return value;
}

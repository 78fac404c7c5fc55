// A value of the same type as a valid flag or enumerator, to which no HIP gives a meaning.
template <typename T>
T unknown_like(T) {
  return static_cast<T>(0x100000);
}

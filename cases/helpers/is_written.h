// Whether a call has written this part of an output that began as `unwritten`.
template <typename T>
bool is_written(const T& part) {
  return part != unwritten<T>();
}

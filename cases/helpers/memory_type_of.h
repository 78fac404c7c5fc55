// The field `type` was called `memoryType` before HIP 6.0.
template <typename Attributes>
auto memory_type_of(const Attributes& attributes, int) -> decltype(attributes.type) {
  return attributes.type;
}

template <typename Attributes>
auto memory_type_of(const Attributes& attributes, long) -> decltype(attributes.memoryType) {
  return attributes.memoryType;
}

inline hipMemoryType memory_type_of(const hipPointerAttribute_t& attributes) {
  return memory_type_of(attributes, 0);
}

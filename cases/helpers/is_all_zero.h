template <typename T>
bool is_all_zero(const T& value) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(&value);
  return std::all_of(bytes, bytes + sizeof value, [](unsigned char byte) { return byte == 0; });
}

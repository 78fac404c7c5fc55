// Some calls take the same fields in a type of their own, in some versions.
template <typename Fill = hipMemsetParams>
Fill fill_of(const Buffer& buffer, unsigned value) {
  Fill fill{};
  fill.dst = (decltype(fill.dst))buffer.data();
  fill.elementSize = 1;
  fill.width = fill.pitch = buffer.size();
  fill.height = 1;
  fill.value = value;
  return fill;
}

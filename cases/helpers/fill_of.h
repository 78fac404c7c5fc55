inline hipMemsetParams fill_of(const Buffer& buffer, unsigned value) {
  hipMemsetParams fill{};
  fill.dst = buffer.data();
  fill.elementSize = 1;
  fill.width = fill.pitch = buffer.size();
  fill.height = 1;
  fill.value = value;
  return fill;
}

// Some calls take the same fields in a type of their own, in some versions.
template <typename Fill = hipMemsetParams>
Fill transfer_node_fill(const TransferStep& step, unsigned element) {
  Fill fill{};
  fill.dst = (decltype(fill.dst))step.first_written();
  fill.elementSize = element;
  fill.pitch = step.to.pitch;
  fill.width = step.width / element;
  fill.height = step.height;
  fill.value = step.value & (0xFFFFFFFFu >> (32 - 8 * element));
  return fill;
}

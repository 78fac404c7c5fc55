// Thin shapes with more rows than a block has threads. A small or emulated device can afford them.
inline TransferSteps transfer_tall_boxes(size_t depth) {
  return {{4, 1025, depth, {8, 1025}, {12, 1026, 4, 1}}, {8, 2100, 1, {16, 2100}, {16, 2100}}};
}

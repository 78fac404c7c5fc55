// Shapes of whole words, from small ones to more rows than 16 bits count and more than 64 MiB.
inline TransferSteps transfer_large_boxes(size_t depth) {
  TransferSteps steps = transfer_word_boxes(depth);
  const size_t rows = 4200 / depth;
  steps.push_back({4, 66000 / depth, depth, {8, 66000 / depth}, {12, 66000 / depth, 4}});
  steps.push_back({(1 << 20) + 4, 2, depth, {(1 << 20) + 4, 2}, {(1 << 20) + 256, 2}});
  steps.push_back({16004, rows, depth, {16008, rows + 1, 4, 1}, {16128, rows + 2, 16, 2}});
  return steps;
}

// Shapes of whole words, as matrices of numbers have. Runtimes give them a faster path.
inline TransferSteps transfer_word_boxes(size_t depth) {
  const size_t z = depth > 1 ? 1 : 0;
  return {
      {64, 8, depth, {64, 8}, {64, 8}},
      {48, 5, depth, {48, 5}, {256, 5}},
      {48, 5, depth, {256, 6}, {48, 5}},
      {32, 3, depth, {128, 7, 16, 2, z}, {96, 6, 48, 1, 2 * z}},
      {4, 33, depth, {12, 34, 4, 1}, {20, 33, 8}},
      {37, 1, depth, {48, 1}, {64, 1}},
  };
}

// Sizes around a word, a vector, a block of threads and a page, and then unlike alignments.
inline TransferSteps transfer_spans() {
  TransferSteps steps;
  for (size_t size : {1, 2, 3, 4, 7, 8, 16, 17, 255, 256, 1025, 4095, 4096, 4097, 65535}) {
    steps.push_back(TransferStep::span(size));
  }
  // The size, and the offsets of the source and the destination.
  const size_t unaligned[][3] = {{1, 3, 7},   {2, 1, 3},  {64, 0, 1},   {64, 1, 0},   {100, 4, 8},
                                 {130, 2, 6}, {61, 3, 3}, {256, 16, 4}, {8200, 13, 5}};
  for (const auto& row : unaligned) steps.push_back(TransferStep::span(row[0], row[1], row[2]));
  return steps;
}

// Each shape has a pitch that is no multiple of four. `transfer_word_boxes` has the other kind.
inline TransferSteps transfer_boxes() {
  return {
      {37, 4, 3, {53, 8, 2, 1, 1}, {71, 9, 5, 2, 3}},  // The destination has the greater slices.
      {37, 4, 3, {71, 9, 5, 3, 2}, {53, 6, 2, 1, 1}},  // The source has.
      {1, 1, 1, {7, 3, 2, 1, 3}, {5, 4, 1, 2, 1}},     // One byte.
      {21, 5, 1, {23, 7, 1, 2, 2}, {64, 6, 0, 1, 1}},  // One slice.
      {21, 1, 5, {23, 3, 1, 2}, {64, 2, 0, 1}},        // One row of each slice.
      {1, 1, 19, {3, 2, 1}, {5, 3, 2, 1}},             // One byte of each slice.
      {13, 3, 4, {13, 3}, {13, 3}},                    // Dense on both sides.
      {13, 3, 4, {13, 3}, {256, 3}},                   // A dense source.
      {13, 3, 4, {256, 4}, {13, 3}},                   // A dense destination.
      {13, 3, 2, {19, 5}, {19, 5}},                    // Equal layouts, with padding.
  };
}

// Each shape has a pitch that is no multiple of four. `transfer_word_boxes` has the other kind.
inline TransferSteps transfer_rectangles() {
  return {
      {37, 6, 1, {53, 9, 2, 1}, {71, 9, 5, 2}},      // The destination has the greater pitch.
      {37, 6, 1, {71, 11, 5, 3}, {53, 8, 2, 1}},     // The source has.
      {1, 1, 1, {7, 3, 2, 1}, {5, 4, 1, 2}},         // One byte.
      {301, 1, 1, {333, 1}, {512, 1}},               // One row.
      {1, 67, 1, {3, 67, 1}, {16, 68, 2, 1}},        // One column.
      {37, 5, 1, {37, 5}, {37, 5}},                  // Dense on both sides.
      {37, 5, 1, {37, 5}, {256, 5}},                 // A dense source.
      {37, 5, 1, {256, 5}, {37, 5}},                 // A dense destination.
      {30, 4, 1, {45, 4}, {45, 4}},                  // Equal pitches, with padding.
      {4099, 2, 1, {4101, 3, 1, 1}, {4352, 2, 16}},  // Rows longer than a page.
  };
}

// Adds dense rows in padded slices. The vendors copy that shape alike, but fill it differently.
inline TransferSteps transfer_copied_boxes() {
  TransferSteps steps = transfer_boxes();
  steps.push_back({13, 3, 4, {13, 5}, {13, 4}});
  return steps;
}

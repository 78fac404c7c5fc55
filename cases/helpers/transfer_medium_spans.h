// Sizes past 64 KiB that end in a part of a word. A small or emulated device can afford them.
inline TransferSteps transfer_medium_spans() {
  return {TransferStep::span(65537), TransferStep::span(65542, 4, 8),
          TransferStep::span(131075, 1, 2), TransferStep::span(262147, 16, 32)};
}

// Sizes at and just past those that staging buffers tend to have.
inline TransferSteps transfer_long_spans() {
  constexpr size_t kMiB = 1 << 20;
  return {TransferStep::span(65537),        TransferStep::span(kMiB + 1, 0, 1),
          TransferStep::span(kMiB),         TransferStep::span(4 * kMiB + 3, 5, 0),
          TransferStep::span(2 * kMiB - 1), TransferStep::span(64 * kMiB + 4099, 16, 32)};
}

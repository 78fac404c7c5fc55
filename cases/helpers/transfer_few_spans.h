// For cases that vary something other than the size.
inline TransferSteps transfer_few_spans() {
  return {TransferStep::span(1, 3, 7), TransferStep::span(256), TransferStep::span(100, 4, 8),
          TransferStep::span(4099, 5, 3)};
}

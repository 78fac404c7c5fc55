inline hipMemcpy3DParms transfer_parameters(const TransferStep& step, hipMemcpyKind kind) {
  auto copy = transfer_3d<hipMemcpy3DParms>(step);
  copy.kind = kind;
  return copy;
}

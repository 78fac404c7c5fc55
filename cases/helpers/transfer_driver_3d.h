inline HIP_MEMCPY3D transfer_driver_3d(const TransferStep& step, hipMemcpyKind kind) {
  auto copy = transfer_driver_2d<HIP_MEMCPY3D>(step, kind);
  copy.srcZ = step.from.z;
  copy.dstZ = step.to.z;
  copy.srcHeight = step.from.rows;
  copy.dstHeight = step.to.rows;
  copy.Depth = step.depth;
  return copy;
}

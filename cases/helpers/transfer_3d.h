// The fields that the 3D copy and the 3D peer copy share.
template <typename Copy>
Copy transfer_3d(const TransferStep& step) {
  const Box &from = step.from, &to = step.to;
  Copy copy{};
  copy.srcPtr = make_hipPitchedPtr(step.source, from.pitch, from.x + step.width, from.rows);
  copy.dstPtr = make_hipPitchedPtr(step.destination, to.pitch, to.x + step.width, to.rows);
  copy.srcPos = make_hipPos(from.x, from.y, from.z);
  copy.dstPos = make_hipPos(to.x, to.y, to.z);
  copy.extent = make_hipExtent(step.width, step.height, step.depth);
  return copy;
}

// The fields that the driver-style 2D and 3D copies share. Those of the other memory type stay
// null.
template <typename Copy = hip_Memcpy2D>
Copy transfer_driver_2d(const TransferStep& step, hipMemcpyKind kind) {
  auto copy = driver_upload<Copy>(step.destination, step.to, step.source, step.from, step.width,
                                  step.height);
  const auto host = copy.srcMemoryType, device = copy.dstMemoryType;
  if (kind == hipMemcpyDeviceToHost || kind == hipMemcpyDeviceToDevice) {
    copy.srcMemoryType = device;
    copy.srcDevice = driver_pointer(step.source);
    copy.srcHost = nullptr;
  }
  if (kind == hipMemcpyDeviceToHost || kind == hipMemcpyHostToHost) {
    copy.dstMemoryType = host;
    copy.dstHost = step.destination;
    copy.dstDevice = driver_pointer(nullptr);
  }
  return copy;
}

// The fields that the driver-style 2D and 3D copies share, for a copy to the device.
template <typename Copy>
Copy driver_upload(void* device, const Box& to, const void* host, const Box& from, size_t width,
                   size_t height) {
  Copy copy{};
  // Over CUDA, some versions give these fields CUDA's own type.
  copy.srcMemoryType = static_cast<decltype(copy.srcMemoryType)>(hipMemoryTypeHost);
  copy.dstMemoryType = static_cast<decltype(copy.dstMemoryType)>(hipMemoryTypeDevice);
  copy.srcHost = host;
  copy.dstDevice = driver_pointer(device);
  copy.srcXInBytes = from.x;
  copy.srcY = from.y;
  copy.srcPitch = from.pitch;
  copy.dstXInBytes = to.x;
  copy.dstY = to.y;
  copy.dstPitch = to.pitch;
  copy.WidthInBytes = width;
  copy.Height = height;
  return copy;
}

// Memory of device 1. That device is current only while the buffer is made.
class TransferPeerBuffer : public DeviceBuffer {
 public:
  explicit TransferPeerBuffer(size_t size) : TransferPeerBuffer(size, OnDevice(1)) {}

 private:
  TransferPeerBuffer(size_t size, const OnDevice&) : DeviceBuffer(size) {}
};

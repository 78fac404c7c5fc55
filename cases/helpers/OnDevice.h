// Makes a device current, and goes back to device 0, on which every case starts.
class OnDevice {
 public:
  explicit OnDevice(int device) { REQUIRE(hipSetDevice(device)); }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { CLEANUP(hipSetDevice(0)); }
};

// A block of physical memory at a new address, readable and writable by device 0.
class Mapping {
 public:
  explicit Mapping(hipMemGenericAllocationHandle_t handle, bool with_access = true) {
    REQUIRE(hipMemAddressReserve(address.output(), size, 0, Address(), 0));
    REQUIRE(hipMemMap(address, size, 0, handle, 0));
    const hipMemAccessDesc access{first_device(), hipMemAccessFlagsProtReadWrite};
    if (with_access) REQUIRE(hipMemSetAccess(address, size, &access, 1));
  }
  Mapping(const Mapping&) = delete;
  ~Mapping() {
    CLEANUP(hipMemUnmap(address, size));
    CLEANUP(hipMemAddressFree(address, size));
  }

  Bytes read(size_t count) const {
    Bytes bytes(count);
    REQUIRE(hipMemcpy(bytes.data(), address.get(), count, hipMemcpyDeviceToHost));
    return bytes;
  }
  void write(const Bytes& bytes) const {
    REQUIRE(hipMemcpy(address.get(), bytes.data(), bytes.size(), hipMemcpyHostToDevice));
    REQUIRE(hipDeviceSynchronize());
  }

  const size_t size = smallest_block();
  Address address;
};

// A texture of an array of 64 by 8 bytes, clamped, made through the driver-style calls.
class DriverTexture {
 public:
  explicit DriverTexture(hipArray_t array, bool with_view = false) {
    HIP_RESOURCE_DESC resource{};
    resource.resType = HIP_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = (decltype(resource.res.array.hArray))array;
    HIP_TEXTURE_DESC sampling{};
    sampling.addressMode[0] = sampling.addressMode[1] = HIP_TR_ADDRESS_MODE_CLAMP;
    HIP_RESOURCE_VIEW_DESC view{};
    view.format = static_cast<decltype(view.format)>(hipResViewFormatUnsignedChar1);
    view.width = 64;
    view.height = 8;
    REQUIRE(hipTexObjectCreate(&texture_, &resource, &sampling, with_view ? &view : nullptr));
  }
  DriverTexture(const DriverTexture&) = delete;
  ~DriverTexture() { CLEANUP(hipTexObjectDestroy(texture_)); }

  operator hipTextureObject_t() const { return texture_; }

 private:
  hipTextureObject_t texture_{};
};

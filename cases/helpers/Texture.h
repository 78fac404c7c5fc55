// Reads whole elements at unnormalised coordinates, unless the case says otherwise.
class Texture {
 public:
  explicit Texture(const hipResourceDesc& resource, const hipTextureDesc& sampling = {},
                   const hipResourceViewDesc* view = nullptr) {
    REQUIRE(hipCreateTextureObject(&texture_, &resource, &sampling, view));
  }
  Texture(const Texture&) = delete;
  ~Texture() { CLEANUP(hipDestroyTextureObject(texture_)); }

  operator hipTextureObject_t() const { return texture_; }

 private:
  hipTextureObject_t texture_{};
};

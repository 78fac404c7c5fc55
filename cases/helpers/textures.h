// Texture objects, and images for kernels to read.
#pragma once

#include "common.h"

inline hipResourceDesc resource_of(hipArray_t array) {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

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

// An array of floats, each of which holds its own index.
struct FloatImage {
  FloatImage(hipExtent extent, unsigned flags)
      : size_{extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)} {
    const hipChannelFormatDesc format =
        hipCreateChannelDesc(32, 0, 0, 0, hipChannelFormatKindFloat);
    REQUIRE(hipMalloc3DArray(&array, &format, extent, flags));
    while (indices.size() < size_.width * size_.height * size_.depth)
      indices.push_back(indices.size());
    hipMemcpy3DParms copy = described(hipMemcpyHostToDevice);
    copy.srcPtr = pitched(indices);
    copy.dstArray = array;
    REQUIRE(hipMemcpy3D(&copy));
  }
  FloatImage(const FloatImage&) = delete;
  ~FloatImage() { CLEANUP(hipFreeArray(array)); }

  std::vector<float> read() const {
    std::vector<float> values(indices.size());
    hipMemcpy3DParms copy = described(hipMemcpyDeviceToHost);
    copy.srcArray = array;
    copy.dstPtr = pitched(values);
    REQUIRE(hipMemcpy3D(&copy));
    return values;
  }

  hipArray_t array = nullptr;
  std::vector<float> indices;

 private:
  hipMemcpy3DParms described(hipMemcpyKind kind) const {
    hipMemcpy3DParms copy{};
    copy.extent = size_;
    copy.kind = static_cast<decltype(copy.kind)>(kind);
    return copy;
  }

  hipPitchedPtr pitched(std::vector<float>& values) const {
    return {values.data(), size_.width * sizeof(float), size_.width, size_.height};
  }

  hipExtent size_;
};

// Over CUDA, the driver-style calls have a mipmap type of their own.
template <typename Mipmap>
Mipmap mipmap_taken_by(hipError_t (*)(Mipmap));
using DriverMipmap = decltype(mipmap_taken_by(&hipMipmappedArrayDestroy));

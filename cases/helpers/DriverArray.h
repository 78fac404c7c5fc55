// In HIP 5 over CUDA, the driver-style calls have an array type of their own.
template <typename Handle>
Handle array_taken_by(hipError_t (*)(Handle));
using DriverArray = decltype(array_taken_by(&hipArrayDestroy));

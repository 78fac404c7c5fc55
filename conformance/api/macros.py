"""The macros by which programs tell one platform, compiler or version of HIP from another."""

OF_PLATFORMS = (
    "__HIP_PLATFORM_AMD__", "__HIP_PLATFORM_HCC__", "__HIP_PLATFORM_NVIDIA__",
    "__HIP_PLATFORM_NVCC__", "__HIP_PLATFORM_SPIRV__", "__HIP_CPU_RT__",
    "__HIP__", "__HIPCC__", "__HCC__", "__HIPCC_RTC__", "__HIP_DEVICE_COMPILE__",
    "__CUDA__", "__CUDACC__", "__CUDACC_RTC__", "__NVCC__", "__CUDA_ARCH__", "CUDART_VERSION",
    "__AMDGCN__", "__AMDGPU__", "__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__",
    "__NVPTX__", "__SPIRV__", "__SYCL_DEVICE_ONLY__",
)  # fmt: skip
OF_VERSIONS = ("HIP_VERSION_MAJOR", "HIP_VERSION_MINOR", "HIP_VERSION_PATCH")
OF_THE_HOST = ("__clang__", "_MSC_VER", "_WIN32", "__APPLE__")

RECORDED = (*OF_PLATFORMS, *OF_VERSIONS, "HIP_VERSION", *OF_THE_HOST)

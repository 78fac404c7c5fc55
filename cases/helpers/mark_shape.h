// Each thread writes the launch's six extents, as digits, to a place of its own among `room`.
__global__ void mark_shape(int* out, int room) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int place =
      ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const int grid = gridDim.x * 100 + gridDim.y * 10 + gridDim.z;
  if (place < room) out[place] = grid * 1000 + blockDim.x * 100 + blockDim.y * 10 + blockDim.z;
}

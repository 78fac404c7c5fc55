__global__ void store_value(int* out, int value) { out[blockIdx.x] = value; }

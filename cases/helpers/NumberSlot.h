// One operand or result of one thread of a NumberSweep. Each operand has a column of these.
struct alignas(16) NumberSlot {
  unsigned char value[16];

  // A result of at most eight bytes leaves room for what the kernel concluded from it.
  static constexpr int kBranches = 8;
};

// An optimiser that assumes too much of a function stores the right result, and yet takes the
// wrong branch on it.
template <typename T>
__host__ __device__ unsigned char branches_on(T value) {
  return (value < T(0)) | (value == T(0)) << 1 | (value != value) << 2 | (value <= 1) << 3 |
         (value < 32) << 4 | (value < 64) << 5;
}

__device__ inline unsigned own_slot(int column) {
  return (column * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
}

template <typename T>
__device__ T operand(const NumberSlot* in, int column) {
  return *reinterpret_cast<const T*>(in[own_slot(column)].value);
}

template <typename T>
__device__ void put(NumberSlot* out, int column, T result) {
  unsigned char* value = out[own_slot(column)].value;
  *reinterpret_cast<T*>(value) = result;
  if constexpr (std::is_arithmetic_v<T>) value[NumberSlot::kBranches] = branches_on(result);
}

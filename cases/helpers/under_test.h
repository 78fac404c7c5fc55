// Marks the result of an operator or a member, so that sabotage can plant a wrong one there.
template <typename T>
__device__ T under_test(T result) {
  return result;
}

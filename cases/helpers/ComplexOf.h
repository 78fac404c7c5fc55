#include <complex>

template <typename T>
using ComplexOf = std::complex<T>;

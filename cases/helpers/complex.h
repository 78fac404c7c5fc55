// The host's complex numbers, as an oracle.
#pragma once

#include <complex>

#include "common.h"

template <typename T>
using ComplexOf = std::complex<T>;

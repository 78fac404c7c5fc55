"""The device API: the functions and types that kernels use, with their overloads."""

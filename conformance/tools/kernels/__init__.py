"""Generates kernels with one right answer, and reduces those that a shim gets wrong."""

"""Generated programs, which are run on a shim and held against a model."""

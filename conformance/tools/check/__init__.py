"""Finds the HIP that a project uses, in its source or its built files."""

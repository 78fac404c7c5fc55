"""A case as a test that stands alone, and as a bug report."""

"""The comparison table, in each of its forms."""

"""Tools beside the suite. Nothing of the suite depends on them."""

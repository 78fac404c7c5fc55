"""Cases that are generated from the signatures: one bad argument each, beside a valid call."""

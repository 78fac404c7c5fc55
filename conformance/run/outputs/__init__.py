"""Guards the files that a run writes, and those that it reads."""

"""What a run leaves behind: the run file, and what is derived from it."""

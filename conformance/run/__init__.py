"""The life of a run, from the user's options to its files and its exit status."""

"""Where a command's output goes: the files of a run, and the standard streams."""

"""Cases that are generated around one valid call of each function: bad arguments, and rules."""

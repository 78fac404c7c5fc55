"""The records of a run file, in which every step from the corpus to the report speaks."""

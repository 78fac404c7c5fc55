"""What to fix first: a run's faults, grouped by likely cause and ranked."""

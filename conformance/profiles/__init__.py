"""What a project needs of HIP, and what a run's results mean for it."""

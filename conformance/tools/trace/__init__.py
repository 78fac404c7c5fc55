"""Records what a program asks of HIP while it runs, as a profile."""

"""Holds what a probe reported against what its case expects. It starts no process."""

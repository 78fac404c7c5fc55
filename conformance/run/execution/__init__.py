"""Starts probe processes on a device, and decides how often to try each case."""

"""Measures the suite against the plain way: one program, compiled and run, for each case."""

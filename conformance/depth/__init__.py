"""Depth: whether the cases of a function notice when one of its arguments is altered."""

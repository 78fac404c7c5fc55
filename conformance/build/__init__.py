"""From cases to programs, with the shim's own compiler."""

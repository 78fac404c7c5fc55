"""The HIP API as data: parsed from a shim's headers, or read from a committed snapshot."""

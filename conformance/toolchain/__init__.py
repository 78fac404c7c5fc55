"""From a shim's TOML file to the commands that build for it on this machine."""

"""The cases: read from TOML, expanded into families, and analysed for what they use."""

"""The file that pytest collects. `conformance.plugin.items` fills it with the cases."""

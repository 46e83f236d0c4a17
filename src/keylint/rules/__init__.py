"""The rules: one module each, listed in `catalog`."""

"""Finds reuse sites: the store, the key, the way of a hit, and the value."""

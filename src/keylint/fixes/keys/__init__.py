"""Fixes that put more into a key. Start at `widening`."""

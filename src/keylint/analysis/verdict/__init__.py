"""Decides whether a missing input is reported, reported with `--strict`, or accepted."""

"""Findings as plain data, and what decides whether one is shown: selection, comments and the baseline."""

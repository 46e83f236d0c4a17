"""Turns edits into new file contents, patches and saved files."""

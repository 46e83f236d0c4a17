"""The evidence for and against an omission being a bug, one small function for each piece."""

"""Python files as text: reading, decoding, positions and limits."""

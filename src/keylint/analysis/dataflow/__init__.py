"""What an expression depends on, what it determines, and what mutates an object. Knows nothing of caches."""

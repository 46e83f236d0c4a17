"""Syntax, scopes, name resolution, types and the call graph. Knows nothing of caches."""

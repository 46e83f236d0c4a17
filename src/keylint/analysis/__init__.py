"""Facts about code: reuse sites, and what expressions depend on. Knows nothing of rules or front ends."""

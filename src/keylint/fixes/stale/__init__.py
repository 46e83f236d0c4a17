"""Fixes for results that go out of date: stamps, digests and resets. Start at `freshness`."""

"""The core behind every front end: `analyzer` checks a file, and `fixing` applies fixes until none is left."""

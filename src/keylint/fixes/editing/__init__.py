"""The tools that all fixes share: drafts, mentions of a name, and rewrites on libcst."""

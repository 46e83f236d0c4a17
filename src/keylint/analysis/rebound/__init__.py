"""Key parameters that their function binds again."""

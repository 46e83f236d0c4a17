"""Settings: what they hold, where they are found, and the rule codes that they name."""

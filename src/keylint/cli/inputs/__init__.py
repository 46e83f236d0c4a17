"""From the command line's arguments to the files to check and their settings."""

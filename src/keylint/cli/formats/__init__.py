"""The output formats of `keylint check`."""

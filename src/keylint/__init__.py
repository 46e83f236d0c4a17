"""Finds stored results that are reused under a key that leaves out something they depend on."""

__version__ = "0.1.0"

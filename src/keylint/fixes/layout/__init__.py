"""Lays the statements that a fix changes out as ruff and black would."""

"""The measured features of a missing input. Each is one fact, and none consults another."""

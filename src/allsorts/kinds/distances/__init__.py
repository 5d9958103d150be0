"""The user's own distances: the kind, and what only it needs."""

"""Places: the kind, and what only it needs."""

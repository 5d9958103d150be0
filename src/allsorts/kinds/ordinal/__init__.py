"""Ordered labels: the kind, and what only it needs."""

"""Time series: the kind, and what only it needs."""

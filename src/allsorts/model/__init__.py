"""A fitted model: placing objects, reading new ones as the fitted ones were read, and its file."""

"""Model files: a declared schema as JSON and plain arrays in a zip, and older formats."""

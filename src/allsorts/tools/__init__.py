"""Further tools on the same stages: to compare, prepare and sample, and plain distances."""

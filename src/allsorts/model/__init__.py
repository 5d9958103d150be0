"""Fitting the five stages, placing objects with them, and the model file."""

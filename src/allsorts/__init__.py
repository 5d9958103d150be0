"""Cluster objects described by all sorts of data at once."""

__version__ = "0.1.0"

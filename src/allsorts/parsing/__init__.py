"""Columns of cells, and the fitted parsers that several kinds share."""

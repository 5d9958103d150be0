"""Whole jobs, which run the layers below in order, and the result that they give."""

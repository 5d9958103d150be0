"""Inputs too large to hold, worked on a partition at a time, by threads here or by Dask workers.

`sources` cuts each input into partitions, `dataset` counts, checks and joins them, and `placing`
maps a model over them. `clustering` fits that model on a sample.
"""

"""Aggregate Markov clustering, or clustering by kernel decomposition."""

from allsorts.methods.markov.method import markov

__all__ = ["markov"]

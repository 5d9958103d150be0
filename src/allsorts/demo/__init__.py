"""A synthetic plant catalogue, in which each part tells only half of the story."""

from allsorts.demo.plants import INPUTS, OUTCOME, catalogue

__all__ = ["INPUTS", "OUTCOME", "catalogue"]

"""The space fuses the parts, and is all that a method sees."""

from allsorts.space.build import fit_space
from allsorts.space.coordinates import Group
from allsorts.space.space import Block, Space

__all__ = ["Block", "Group", "Space", "fit_space"]

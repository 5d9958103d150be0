"""The space fuses the parts, and is all that a method sees."""

from allsorts.space.build import fit_space
from allsorts.space.coordinates import FeatureGroup
from allsorts.space.space import Space

__all__ = ["FeatureGroup", "Space", "fit_space"]

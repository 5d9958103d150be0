"""The base of what a model file holds."""

from typing import dataclass_transform

import msgspec


@dataclass_transform(frozen_default=True)
class Stored(msgspec.Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """Something that a fit learned. Its annotations are its part of the model file's schema."""

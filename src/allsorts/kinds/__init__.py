"""The kinds of data, and how each is compared. A new kind is one module and one row here."""

from allsorts.kinds.base import Batch, Composite, Kind, Scalar
from allsorts.kinds.category import Category, Ordinal
from allsorts.kinds.curve import Curve
from allsorts.kinds.image import Picture
from allsorts.kinds.number import Date, Number
from allsorts.kinds.series import Series
from allsorts.kinds.tags import Tags
from allsorts.kinds.text import Text
from allsorts.kinds.vector import Vector

__all__ = ["KINDS", "Batch", "Composite", "Kind", "Scalar"]

KINDS: dict[str, type[Kind]] = {
    "number": Number,
    "category": Category,
    "ordinal": Ordinal,
    "date": Date,
    "text": Text,
    "tags": Tags,
    "image": Picture,
    "series": Series,
    "curve": Curve,
    "vector": Vector,
}

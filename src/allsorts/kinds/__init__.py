"""The kinds of data, and how each is compared. A new kind is one module and one row here."""

from dataclasses import is_dataclass
from inspect import isabstract

from allsorts.core.errors import InputError, unknown
from allsorts.core.names import name_key
from allsorts.kinds.base import Batch, Composite, Kind, Scalar
from allsorts.kinds.category import Category
from allsorts.kinds.curve.kind import Curve
from allsorts.kinds.description import Measure
from allsorts.kinds.distances.kind import GivenDistances
from allsorts.kinds.events.kind import Events
from allsorts.kinds.graph.kind import Graph
from allsorts.kinds.image.kind import Picture
from allsorts.kinds.location.kind import Location
from allsorts.kinds.number import Date, Number
from allsorts.kinds.ordinal.kind import Ordinal
from allsorts.kinds.periodic import Periodic
from allsorts.kinds.sequence.kind import Sequence
from allsorts.kinds.series.kind import Series
from allsorts.kinds.tags import Tags
from allsorts.kinds.text import Text
from allsorts.kinds.vector import Vector

__all__ = ["Batch", "Composite", "Kind", "Measure", "Scalar", "register_kind"]

# In the order in which they are offered a column or an input. The first to accept it has it.
KINDS: dict[str, type[Kind]] = {
    "date": Date,
    "periodic": Periodic,
    "location": Location,
    "ordinal": Ordinal,
    "number": Number,
    "image": Picture,
    "sequence": Sequence,
    "tags": Tags,
    "text": Text,
    "category": Category,
    "distances": GivenDistances,
    "graph": Graph,
    "series": Series,
    "events": Events,
    "curve": Curve,
    "vector": Vector,
}
# For a user's kind: the built-in kind whose parsers each form borrows.
_FORMS: dict[str, type[Kind]] = {
    "numbers": Number, "dates": Date, "labels": Category, "ordered labels": Ordinal, "texts": Text,
    "tags": Tags, "pictures": Picture, "long": Series, "wide": Vector, "places": Location,
    "edges": Graph, "matrix": GivenDistances,
}  # fmt: skip
BUILT_IN = dict(KINDS)


def reader_of(name: str) -> type[Kind]:
    """The class that has the parsers for a kind."""
    kind = KINDS[name]
    return kind if kind.column_parser or kind.input_parser else _FORMS[kind.form]


def register_kind(name: str, cls: type[Kind]) -> None:
    """Add a kind of your own, which ``kinds={"column": name}`` then gives to a column or file.

    Every method works on it. A model that uses it loads wherever it has been registered.

    Parameters
    ----------
    name : str
        Not that of a built-in kind. Registering a name again replaces its class.
    cls : type
        A frozen dataclass that derives from `Scalar` or `Composite`, with a ``form`` and a ``fit``.
    """
    if not name_key(name) or name_key(name) in BUILT_IN:
        raise InputError(f"The name {name!r} is taken or empty. Give your kind another.")
    if not (isinstance(cls, type) and issubclass(cls, Scalar | Composite) and is_dataclass(cls)):
        raise InputError(f"{cls!r} must be a dataclass that derives from Scalar or Composite.")
    lacking = [needed for needed in ("form", "fit") if not hasattr(cls, needed)]
    if lacking or isabstract(cls):
        lacking += sorted(cls.__abstractmethods__)
        raise InputError(f"{cls.__name__} lacks {', '.join(lacking)}. Define what is missing.")
    if cls.form not in _FORMS:
        raise unknown(f"form of {cls.__name__}:", cls.form, _FORMS)
    KINDS[name_key(name)] = cls

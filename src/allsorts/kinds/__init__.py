"""The kinds of data, and how each is compared. A new kind is one module and one row here."""

from dataclasses import is_dataclass
from inspect import isabstract
from typing import get_args

from allsorts.core.errors import InputError, unknown
from allsorts.core.values import Form, name_key
from allsorts.kinds.base import Batch, Composite, Kind, Scalar
from allsorts.kinds.category import Category, Ordinal
from allsorts.kinds.curve import Curve
from allsorts.kinds.distances import GivenDistances
from allsorts.kinds.graph import Graph
from allsorts.kinds.image import Picture
from allsorts.kinds.location import Location
from allsorts.kinds.number import Date, Number
from allsorts.kinds.series import Series
from allsorts.kinds.tags import Tags
from allsorts.kinds.text import Text
from allsorts.kinds.vector import Vector

__all__ = ["KINDS", "Batch", "Composite", "Kind", "Scalar", "register_kind"]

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
    "location": Location,
    "graph": Graph,
    "distances": GivenDistances,
}
_BUILT_IN = frozenset(KINDS)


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
    if not name_key(name) or name_key(name) in _BUILT_IN:
        raise InputError(f"The name {name!r} is taken or empty. Give your kind another.")
    if not (isinstance(cls, type) and issubclass(cls, Scalar | Composite) and is_dataclass(cls)):
        raise InputError(f"{cls!r} must be a dataclass that derives from Scalar or Composite.")
    lacking = [needed for needed in ("form", "fit") if not hasattr(cls, needed)]
    if lacking or isabstract(cls):
        lacking += sorted(cls.__abstractmethods__)
        raise InputError(f"{cls.__name__} lacks {', '.join(lacking)}. Define what is missing.")
    if cls.form not in get_args(Form):
        raise unknown(f"form of {cls.__name__}:", cls.form, get_args(Form))
    KINDS[name_key(name)] = cls

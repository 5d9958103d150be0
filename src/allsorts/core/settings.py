"""Check users' settings against the keyword-only parameters of a kind or a method."""

import inspect
import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal, TypeAlias, get_args, get_origin

import msgspec
import numpy as np

from allsorts.core.errors import InputError, unknown

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Natural: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
Dimensions: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=1000)]
Restarts: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=10_000)]
Positive: TypeAlias = Annotated[float, msgspec.Meta(gt=0)]
Share: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]


@lru_cache(maxsize=64)  # a wide table asks once for each column
def keywords_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The annotation of each keyword-only parameter."""
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.annotation for each in parameters if each.kind is each.KEYWORD_ONLY}


def checked(
    function: Callable[..., Any], settings: Mapping[str, Any], owner: str
) -> dict[str, Any]:
    """The settings as keyword arguments for the function, whose annotations say what is valid."""
    annotations = keywords_of(function)
    for name in settings:
        if name not in annotations:
            raise unknown(f"setting of {owner}:", name, annotations)
    return {
        name: checked_value(value, annotations[name], f"{name} of {owner}")
        for name, value in settings.items()
    }


def checked_value(value: Any, annotation: Any, what: str) -> Any:
    """The value as the annotated type, or an error that says what it should have been."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"The {what} must be finite; got {value}.")
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError as error:
        if get_origin(annotation) is Literal:
            raise unknown(f"{what}:", value, get_args(annotation)) from None
        raise InputError(f"The {what} cannot be {value!r}. {error}.") from None

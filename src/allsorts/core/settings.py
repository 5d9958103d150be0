"""Check users' settings against the keyword-only parameters of a kind or a method."""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeAlias, get_args, get_origin

import msgspec
import numpy as np

from allsorts.core.errors import InputError, unknown

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Natural: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
Positive: TypeAlias = Annotated[float, msgspec.Meta(gt=0)]
Share: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]


def checked(
    function: Callable[..., Any], settings: Mapping[str, Any], owner: str
) -> dict[str, Any]:
    """The settings as keyword arguments for the function, whose annotations say what is valid."""
    annotations = {
        name: parameter.annotation
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }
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

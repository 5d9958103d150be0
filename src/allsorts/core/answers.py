"""The ways in which people write yes and no."""

from collections.abc import Collection

YES = ("yes", "y", "true", "t", "1", "ja", "oui", "sí", "wahr", "vrai")
NO = ("no", "n", "false", "f", "0", "nein", "non", "falsch", "faux")
UNTICKED = ("not selected", "unselected", "unchecked", "not checked", "not mentioned")
# A letter is an answer only beside its opposite: F is also female, and N normal.
_OPPOSITES = {"t": {"f", "false"}, "f": {"t", "true"}, "n": set(YES) - {"t", "true", "1"}}


def are_yes_or_no(keys: Collection[str]) -> bool:
    """Whether each of some labels in lower case means yes or no."""
    return all(
        key in YES + NO and (key not in _OPPOSITES or _OPPOSITES[key].intersection(keys))
        for key in keys
    )

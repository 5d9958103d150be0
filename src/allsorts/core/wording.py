"""Values as people read them."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command line's help comes here, and must not wait for NumPy
    from allsorts.core.arrays import Floats

YES = ("yes", "y", "true", "t", "1", "ja", "oui", "sí", "wahr", "vrai")
NO = ("no", "n", "false", "f", "0", "nein", "non", "falsch", "faux")
UNTICKED = ("not selected", "unselected", "unchecked", "not checked", "not mentioned")
# A letter is an answer only beside its opposite: F is also female, and N normal.
_OPPOSITES = {"t": {"f", "false"}, "f": {"t", "true"}, "n": set(YES) - {"t", "true", "1"}}
_QUESTION_AND_ITEM = re.compile(r"(.+(?:[?:]|\.\)?(?= [A-Z])| -(?= ))) (?:- )?\[?(.+?)\]?")
_VERB = r"(?:do|does|did|is|are|was|were|have|has|had|would|will|can|could|should)\b"
_TOPIC = re.compile(
    r"(?i)(?:which|what) (?:of (?:these|the following)\b)?+ ?+"
    rf"(?!{_VERB})(\w[^?:,]*?)(?: {_VERB}|\?)"
)
_WHICH = re.compile(rf"(?i)^(?:which|what) of (?:these|the following) (?!{_VERB})")
_INSTRUCTION = re.compile(r"(?i) [(\[]?(?:please )?(?:select|check|tick|mark) all that apply.*")
_PREAMBLE = re.compile(rf"(?i)^[^,?]+, (?=(?:{_VERB}|who |what |which |how )[^?]+\?)")
_DAYS = -719_162, 2_932_896  # the years 1 to 9999


def are_yes_or_no(keys: Collection[str]) -> bool:
    """Whether each of some labels in lower case means yes or no."""
    return all(
        key in YES + NO and (key not in _OPPOSITES or _OPPOSITES[key].intersection(keys))
        for key in keys
    )


def figure(value: float | None, spread: float = 0, *, dated: bool = False) -> str:
    """A number to three digits, or to as many as tell apart values that are so spread out.

    Examples
    --------
    >>> figure(0.012345), figure(2011.46, spread=1.5), figure(123456.7), figure(1, dated=True)
    ('0.0123', '2011.5', '123,457', '1970-01-02')
    """
    if value is None or not math.isfinite(value):
        return "unknown"
    if dated:
        return str(date(1970, 1, 1) + timedelta(int(min(max(value, _DAYS[0]), _DAYS[1]))))
    unit = min(abs(value) / 10, spread or math.inf)
    decimals = max(0, 1 - math.floor(math.log10(unit))) if unit else 0
    if decimals > 8 or abs(value) >= 1e15:
        return f"{value:.3g}"
    text = f"{value:,.{decimals}f}" if abs(value) >= 10_000 else f"{value:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def percent(share: float | None) -> str:
    """A share, in which only none is 0% and only all is 100%."""
    if share is None or math.isnan(share):
        return "unknown"
    return (
        "<1%" if 1e-9 < share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"
    )


def least_percent(share: float) -> str:
    """A lower bound on a share, which rounding must not raise."""
    return f"{math.floor(round(100 * share, 6))}%"


def clipped(text: str, most: int = 40) -> str:
    """The text on one line, cut at the end of a word if it is too long."""
    text = " ".join(text[: 4 * most].split())
    if len(text) <= most:
        return text
    end = text.rfind(" ", 2 * most // 3, most)
    return text[: end if end > 0 else most - 1] + "…"


def question_and_item(header: str) -> tuple[str, str]:
    """The parts of a header such as ``Which do you own? Bike``. Most headers have no item."""
    found = _QUESTION_AND_ITEM.fullmatch(header[:1000])
    return (found[1].rstrip(" -:"), found[2]) if found else (header, "")


def clipped_header(header: str, most: int = 40) -> str:
    """A header that fits, and keeps the item that sets it apart from its question's others."""
    if len(header) <= most:
        return clipped(header, most)
    question, item = question_and_item(header)
    if not item:
        return _gist(header, most)
    item, topic = clipped(item, 3 * most // 4), topic_of(question)
    return f"{clipped(topic, max(most - len(item) - 2, most // 3))}: {item}"


def topic_of(question: str) -> str:
    """What a question's items are, if it says: "Which of these pets do you own?" is of pets."""
    found = _TOPIC.match(question)
    return found[1] if found else _INSTRUCTION.sub("", _WHICH.sub("", question)).rstrip("?:. ")


def _gist(header: str, most: int) -> str:
    """Both ends of a header, since those of a series of questions often differ only at the last."""
    text = " ".join(_INSTRUCTION.sub("", header[:1000]).split()) or header
    if preamble := _PREAMBLE.match(text):
        text = text[preamble.end()].upper() + text[preamble.end() + 1 :]
    if len(text) <= most:
        return text
    head = clipped(text, 11 * most // 20)
    tail = text[len(head) - most :].partition(" ")[2] or text[len(head) + 1 - most :]
    return f"{head} {tail}"


def spread_of(values: "Floats") -> float:
    """The mean distance of the known values from their median."""
    known = values[values == values]
    known.sort()
    return float(abs(known - known[len(known) // 2]).mean()) if len(known) else 0.0


def listed(names: Sequence[str], most: int = 6) -> str:
    """Names in quotes, as in "'a', 'b' and 'c'"."""
    shown = [repr(name) for name in names]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def basis_of(influence: Mapping[str, float], most: int = 4) -> str:
    """The fields with most of the influence, which comes largest first: "by spend, visits"."""
    leading = max(influence.values())
    names = [clipped_header(name) for name, share in influence.items() if share >= leading / 4]
    return f"by {', '.join(names[:most])}" + (" and more" if len(names) > most else "")

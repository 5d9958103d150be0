"""Headers as people read them. Those of a survey are whole questions, which must be cut to fit."""

import re
from collections.abc import Mapping

from allsorts.core.wording import clipped

_QUESTION_AND_ITEM = re.compile(r"(.+(?:[?:]|\.\)?(?= [A-Z])| -(?= ))) (?:- )?\[?(.+?)\]?")
_VERB = r"(?:do|does|did|is|are|was|were|have|has|had|would|will|can|could|should)\b"
_TOPIC = re.compile(
    r"(?i)(?:which|what) (?:of (?:these|the following)\b)?+ ?+"
    rf"(?!{_VERB})(\w[^?:,]*?)(?: {_VERB}|\?)"
)
_WHICH = re.compile(rf"(?i)^(?:which|what) of (?:these|the following) (?!{_VERB})")
_INSTRUCTION = re.compile(r"(?i) [(\[]?(?:please )?(?:select|check|tick|mark) all that apply.*")
_PREAMBLE = re.compile(rf"(?i)^[^,?]+, (?=(?:{_VERB}|who |what |which |how )[^?]+\?)")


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


def basis_of(influence: Mapping[str, float], most: int = 4) -> str:
    """The fields with most of the influence, which comes largest first: "by spend, visits"."""
    leading = max(influence.values())
    names = [clipped_header(name) for name, share in influence.items() if share >= leading / 4]
    return f"by {', '.join(names[:most])}" + (" and more" if len(names) > most else "")

"""Which labels of a column say that the event happened, and which that follow-up ended first.

Read the wrong way round, every survival figure is reversed. So what could go either way is refused.
"""

import re
from collections.abc import Collection, Sequence

from allsorts.core.answers import NO, YES, are_yes_or_no
from allsorts.core.errors import InputError
from allsorts.core.wording import listed
from allsorts.parsing.columns import words_of
from allsorts.parsing.labels import label_key

_EVENT = re.compile(
    r"dead|died|deaths?|deceased|expired|mortality|events?|disease|(relaps|recur|progress|churn"
    r"|fail|cancel|default|readmi|attrit|terminat)\w*|left|tot|verstorben|décédé|fallecido|muerto"
)
_NO_EVENT = re.compile(
    r"(is)?(alive|active|censored)|living|surviv(ed|or|es|ing)|retained|stayed|ongoing|current"
    r"|lost|lebt|lebend|zensiert|vivant|censuré|vivo|censurado"
)
_NEGATIONS = {"no", "not", "non", "never", "without", "free"}
# Under such headers, published data sets have 1 for the event about as often as 0.
_EITHER_WAY = re.compile(r"\w*[cz]ens(or\w*|ur\w*)?|\w*cnsr\w*|vital\w*|surv|survival|survive")


def event_labels(header: str, labels: Collection[str], told: Sequence[str] = ()) -> list[str]:
    """The labels that mean the event: those that the user ``told``, or else the customary ones."""
    spellings = {label_key(label): label for label in labels}
    keys = _told(header, spellings, told) if told else _customary(header, spellings)
    if keys is None:
        raise InputError(
            f"Cannot tell which of {listed(sorted(labels))} in {header!r} means that the event "
            f"happened. Name it last, as in --survival TIME,{header},VALUE."
        )
    return [label for key, label in spellings.items() if key in keys]


def may_be_events(header: str, labels: Collection[str]) -> bool:
    """Whether a column looks like an event indicator, whichever way round."""
    if len(labels) > 3:
        return False
    words = words_of(header)
    is_named = "status" in words or any(map(_EITHER_WAY.fullmatch, words))
    return is_named or any(_is_event(text) is not None for text in (header, *labels))


def _told(header: str, spellings: dict[str, str], told: Sequence[str]) -> set[str]:
    keys = set()
    for key in map(label_key, told):
        synonyms = next((words for words in (YES, NO) if key in words), (key,))
        keys |= {key} & spellings.keys() or spellings.keys() & synonyms
    if not keys:
        raise InputError(
            f"{header!r} never has {listed(told)}, which was given as the event. It has "
            f"{listed(sorted(spellings.values()))}: name one of those."
        )
    return keys


def _customary(header: str, spellings: dict[str, str]) -> set[str] | None:
    words, keys = words_of(header), set(spellings)
    if "cnsr" in words and all(key.isdigit() for key in keys):
        return {"0"}  # CDISC gives each reason for censoring a number from 1 up
    says_event = _is_event(header)
    is_open = says_event is not False and any(map(_EITHER_WAY.fullmatch, words))
    if are_yes_or_no(keys):
        if says_event is None and any(map(_NO_EVENT.fullmatch, words)):
            return None  # as in "dead or alive"
        return None if is_open else set(NO if says_event is False else YES)
    if keys <= {"1", "2"}:  # as in R. But under a question, 1 and 2 are as often yes and no
        return {"2"} if "status" in words and says_event is None and not is_open else None
    meanings = {key: _is_event(spellings[key]) for key in keys - {"blank"}}
    events = {key for key, is_event in meanings.items() if is_event}
    is_clear = None not in meanings.values() and len(events) <= 1
    return events if is_clear and (events or "blank" not in keys) else None


def _is_event(text: str) -> bool | None:
    """Whether a label or a header speaks of the event or of its absence; None if unclear."""
    words = words_of(text)
    says_event, says_none = (any(map(each.fullmatch, words)) for each in (_EVENT, _NO_EVENT))
    if says_event == says_none:
        return None
    is_negated = bool(_NEGATIONS.intersection(words))
    if is_negated and "lost" in words:
        return None
    return says_event != is_negated

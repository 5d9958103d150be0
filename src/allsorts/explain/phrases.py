"""A trait in words that can stand alone, whether its header is a word, a code or a question."""

import re
from collections.abc import Sequence

from allsorts.core.answers import UNTICKED, YES, are_yes_or_no
from allsorts.core.questions import clipped_header, question_and_item, topic_of
from allsorts.core.wording import clipped
from allsorts.explain.measures import FieldMeasure

_NOT_TICKED = "” not ticked"
_LEVEL_LETTERS, _TOPIC_LETTERS = 56, 24
_STATEMENT = 40  # letters, from which what comes before an item is a question without its mark
_ONLY_YES = (*YES, "present", "selected", "checked", "ticked", "mentioned")
_DENIAL = re.compile(r"(?i)(yes|no|not|none|never|neither|other)\b")
# Answers that say nothing without their question.
_VAGUE = re.compile(
    r"(?i)(none|neither|other|all of|both|prefer not|do(n't| not) know|not (sure|applicable))\b"
    r"|no (answer|opinion|response)|(yes|no)\W*$"
)


def yes_among(levels: Sequence[str]) -> int | None:
    """Of two labels, the place of the one that says that something is so, or was ticked."""
    if len(keys := [level.casefold() for level in levels]) != 2:
        return None
    if are_yes_or_no(keys) and (keys[0] in YES) != (keys[1] in YES):
        return int(keys[1] in YES)
    is_no = [key in (*UNTICKED, "blank", "absent") for key in keys]
    return int(is_no[0]) if sum(is_no) == 1 else None


def ticked_item(levels: Sequence[str]) -> str | None:
    """What a box is for, if its cells say so, as "Bike" does beside "Not selected"."""
    if (yes := yes_among(levels)) is None or levels[yes].casefold() in _ONLY_YES:
        return None
    return clipped(levels[yes], _LEVEL_LETTERS)


def is_question(header: str) -> bool:
    """Whether a header asks something, and so cannot take an adjective."""
    question, item = question_and_item(header)
    return "?" in header or bool(item and len(question) > _STATEMENT)


def of_amount(measure: FieldMeasure, phrase: str) -> str:
    """A phrase such as "low {}" with its subject. A question comes before its answer."""
    if is_question(measure.title) and phrase.endswith(" {}"):
        return answered(measure.subject, phrase.removesuffix(" {}"))
    return phrase.format(measure.subject)


def any_of(levels: Sequence[str], is_run: bool) -> str:
    """One label, any of a few, or a run of ordered ones."""
    if len(levels) == 1:
        return levels[0]
    said = [clipped(level, 30) for level in ((levels[0], levels[-1]) if is_run else levels)]
    is_plain = not any(re.search(r",|\b(or|to)\b| - ", level) for level in said)
    *others, last = (level if is_plain else f"“{level}”" for level in said)
    return f"{', '.join(others)} {'to' if is_run and len(levels) > 2 else 'or'} {last}"


def other_than(level: str) -> str:
    """Any label but one, with no double negative."""
    level = clipped(level, _LEVEL_LETTERS)
    return f"other than “{level}”" if _DENIAL.match(level) else f"not {level}"


def of_level(measure: FieldMeasure, level: str, levels: Sequence[str], share: float) -> str:
    """Having one of a measure's ``levels``, or what `any_of` or `other_than` makes of them."""
    subject, short = measure.subject, clipped(level, _LEVEL_LETTERS + 16)
    if measure.aspect == "gaps":
        return f"no answer to “{subject}”" if is_question(measure.title) else f"{subject} missing"
    if measure.aspect != "value":
        level = clipped(level, 30)
        return f"mostly {level} {subject}" if share > 0.5 else answered(measure.label, level)
    # 0 and 1 may as well be two sexes or two arms, so they stay as they are.
    if (yes := yes_among(levels)) is not None and not level.isdigit():
        if item := ticked_item(levels):
            return _of_box(subject, item, level == levels[yes])
        return _of_yes_or_no(measure, level, level == levels[yes])
    is_long = len(subject + level) > 22 and sum(map(str.isalpha, level)) > 7
    is_reply = is_question(measure.title) or _VAGUE.match(level) or level not in levels
    # A header such as "town or farm" adds nothing to its own labels.
    is_listed = len(set(measure.title.split(" or ")) & set(levels)) > 1 and not _VAGUE.match(level)
    if is_listed or (is_long and not (is_reply or measure.is_ordered)):
        return short
    question, item = question_and_item(measure.title)
    is_own = item and is_question(f"{question}: {item}") and not _VAGUE.match(item)
    is_worded = any(map(str.isalpha, level))  # "Tea: 1" would not say that it is a rank
    return answered(
        clipped_header(item, _LEVEL_LETTERS) if is_own and is_worded else subject, short
    )


def _of_box(subject: str, item: str, is_ticked: bool) -> str:
    said = item if is_ticked else f"“{item}{_NOT_TICKED}"
    return answered(subject, said) if _VAGUE.match(item) else said


def _of_yes_or_no(measure: FieldMeasure, level: str, is_yes: bool) -> str:
    (question, item), subject = question_and_item(measure.title), measure.subject
    if item and is_question(measure.title) and "?" not in item:
        topic, item = topic_of(question), clipped(item, _LEVEL_LETTERS)
        if _VAGUE.match(item):
            return _of_box(clipped(topic, _STATEMENT), item, is_yes)
        if is_yes and len(topic) <= _TOPIC_LETTERS:
            return f"{topic}: {item}"
        return f"{item}: {'yes' if is_yes else 'no'}"
    name = item or subject
    is_sentence = len(name.split()) > 3 or "?" in name or _DENIAL.match(name)
    if is_sentence:
        return answered(subject, level)
    if is_yes:
        return name
    if re.match(r"(is|has|was|had|can|Is|Has)(\b|_|[A-Z])", name):
        return answered(name, level)
    return f"not {name}" if re.search(r"[^e]ed$", name) else f"no {name}"


def answered(subject: str, answer: str) -> str:
    """A header with a value, as in "size: large" or "Do you smoke? yes"."""
    return f"{subject}{'' if subject.endswith(('?', ':')) else ':'} {answer}"


def is_double_negative(phrase: str) -> bool:
    """Whether a phrase says that a box such as "None" was not ticked."""
    return phrase.endswith(_NOT_TICKED) and bool(_VAGUE.match(phrase.rpartition("“")[2]))

"""A short name for each cluster, from its strongest traits."""

import re
from collections import Counter

from allsorts.explain.phrases import is_double_negative
from allsorts.explain.traits import Trait
from allsorts.kinds.description import MOST, SHARE

_MOST_PHRASES, _MOST_LETTERS = 3, 48
_MOST_FOR_TWO = 110  # letters. One trait alone seldom tells a cluster from all the others
_WORTH_NAMING = 0.55  # of the strongest effect
_LEAST_PATH = 0.25  # the effect at which a path is worth naming, whatever is stronger


def names_from(traits: list[list[Trait]]) -> list[str]:
    """Names that differ from each other. They hold only what is true of most members.

    A cluster of which nothing is gets an empty one.
    """
    traits = [[trait for trait in each if trait["true_of"] > 0.5 + 1e-9] for each in traits]
    names = [_name(each) for each in traits]
    for more in (_with_more, _with_figure):
        counts = Counter(names)
        pairs = zip(names, traits, strict=True)
        names = [more(name, each) if name and counts[name] > 1 else name for name, each in pairs]
    seen: Counter[str] = Counter()
    for at, name in enumerate(names):
        seen[name] += 1
        names[at] = f"{name} ({seen[name]})" if name and seen[name] > 1 else name
    return names


def _name(traits: list[Trait]) -> str:
    traits = [trait for trait in traits if not is_double_negative(trait["phrase"])] or traits
    strong = [t for t in traits if abs(t["effect"]) >= _WORTH_NAMING * abs(traits[0]["effect"])]
    strong = [trait for trait in strong if trait["true_of"] >= MOST] or strong
    strong = _with_habits_joined(_without_repeats(strong))
    # What a mix has more of says more than what it has less of.
    having = {trait["field"] for trait in strong if not _is_lack(trait)}
    strong = [trait for trait in strong if not (_is_lack(trait) and trait["field"] in having)]
    # A path says the most in the fewest words, so it speaks first for its field.
    for path in (t for t in traits if t["aspect"] == "path" and t["effect"] >= _LEAST_PATH):
        fields = [trait["field"] for trait in strong]
        if path["field"] in fields:
            strong = [trait for trait in strong if trait is not path]
            strong.insert(fields.index(path["field"]), path)
    # Each field has its say before any has a second.
    firsts = {trait["field"]: trait["subject"] for trait in reversed(strong)}
    strong.sort(key=lambda trait: trait["subject"] != firsts[trait["field"]])
    by_subject: dict[str, dict[str, str]] = {}
    for trait in strong:
        by_subject.setdefault(trait["subject"], {})[trait["aspect"]] = trait["phrase"]
    phrases: list[str] = []
    for aspects in by_subject.values():
        phrase = next(iter(aspects.values()))
        if {"value", "change"} <= aspects.keys():
            phrase = f"{aspects['value']}, {aspects['change'].split()[0]}"
        most = _MOST_LETTERS if len(phrases) > 1 else _MOST_FOR_TWO
        if phrase in phrases:
            continue
        if not phrases or len(" · ".join([*phrases, phrase])) <= most:
            phrases.append(phrase)
        elif len(phrases) > 1:
            break
    return " · ".join(_with_topics_once(phrases[:_MOST_PHRASES]))


def _with_topics_once(phrases: list[str]) -> list[str]:
    """With "pets: cat, dog" for "pets: cat" and "pets: dog"."""
    items: dict[str, list[str]] = {}
    for phrase in phrases:
        topic, *item = phrase.split(": ") if phrase.count(": ") == 1 else [phrase]
        items.setdefault(topic, []).extend(item)
    return [f"{topic}: {', '.join(own)}" if own else topic for topic, own in items.items()]


def _with_habits_joined(traits: list[Trait]) -> list[Trait]:
    """With one trait for the measures of logs, as in "frequent, recent, high spend"."""
    if not (habits := [trait for trait in traits if "habit" in trait]):
        return traits
    phrases = [trait["phrase"] for trait in sorted(habits, key=lambda trait: trait["habit"])]
    phrases = list(dict.fromkeys(phrases))[:_MOST_PHRASES]
    while len(phrases) > 1 and len(", ".join(phrases)) > _MOST_LETTERS:
        phrases.pop()
    joined = habits[0] | Trait(phrase=", ".join(phrases))
    return [joined if t is habits[0] else t for t in traits if t is habits[0] or "habit" not in t]


def _is_lack(trait: Trait) -> bool:
    return trait["aspect"].startswith(SHARE) and trait["effect"] < 0


def _without_repeats(traits: list[Trait]) -> list[Trait]:
    """Without the labels and words that a stronger list of words has said."""
    said: set[str] = set()
    kept = []
    for trait in sorted(traits, key=lambda trait: trait["aspect"] != "words"):
        is_words = trait["aspect"] == "words"
        words = _words_in(trait["phrase"]) if is_words else [trait.get("level", "")]
        if words[0].lower() not in said:
            kept.append(trait)
        said.update(words if is_words else ())
    return sorted(kept, key=lambda trait: -abs(trait["effect"]))


def _words_in(phrase: str) -> list[str]:
    return [word for quoted in re.findall("“(.*?)”", phrase) for word in quoted.split(", ")] or [""]


def _with_more(name: str, traits: list[Trait]) -> str:
    unsaid = (t for t in traits if t["subject"] not in name and t["phrase"] not in name)
    return next((f"{name} · {trait['phrase']}" for trait in unsaid), name)


def _with_figure(name: str, traits: list[Trait]) -> str:
    first = traits[0]
    return name if "level" in first else f"{name} (about {first['figures'][0]})"

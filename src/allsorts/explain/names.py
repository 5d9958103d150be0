"""A short name for each cluster, from its strongest traits."""

from collections import Counter

from allsorts.explain.traits import Trait
from allsorts.kinds.description import SHARE

_MOST_PHRASES, _MOST_LETTERS = 3, 48
_WORTH_NAMING = 0.55  # of the strongest effect
_LEAST_PATH = 0.25  # the effect at which a path is worth naming, whatever is stronger
_MOST = 0.6  # of the members must have a label, for it to stand in their name


def names_from(traits: list[list[Trait]]) -> list[str]:
    """Names that differ from each other. A cluster without a trait gets an empty one."""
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
    strong = [t for t in traits if abs(t["effect"]) >= _WORTH_NAMING * abs(traits[0]["effect"])]
    if strong and not any(map(_holds_for_most, strong)):
        return f"often {strong[0]['phrase']}"
    strong = _with_habits_joined(_without_repeats([t for t in strong if _holds_for_most(t)]))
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
        if not phrases or len(" · ".join([*phrases, phrase])) <= _MOST_LETTERS:
            phrases.append(phrase)
        elif len(phrases) > 1:
            break
    return " · ".join(phrases[:_MOST_PHRASES])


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


def _holds_for_most(trait: Trait) -> bool:
    return "level" not in trait or trait["aspect"] == "words" or trait["inside"] >= _MOST


def _without_repeats(traits: list[Trait]) -> list[Trait]:
    """Without the labels and words that a stronger list of words has said."""
    said: set[str] = set()
    kept = []
    for trait in sorted(traits, key=lambda trait: trait["aspect"] != "words"):
        is_words = trait["aspect"] == "words"
        words = trait["phrase"][1:-1].split(", ") if is_words else [trait.get("level", "")]
        if words[0].lower() not in said:
            kept.append(trait)
        said.update(words if is_words else ())
    return sorted(kept, key=lambda trait: -abs(trait["effect"]))


def _with_more(name: str, traits: list[Trait]) -> str:
    unsaid = (t for t in traits if t["subject"] not in name and t["phrase"] not in name)
    return next((f"{name} · {trait['phrase']}" for trait in unsaid), name)


def _with_figure(name: str, traits: list[Trait]) -> str:
    first = traits[0]
    return name if "level" in first else f"{name} (about {first['figures'][0]})"

"""What the user calls the objects."""

import re
from typing import NamedTuple, Self

from allsorts.core.errors import InputError

_MOST_LETTERS = 40
# Endings, in the singular and the plural. The first that fits is taken, either way.
_ENDINGS = [
    *[("person", "people"), ("child", "children"), ("human", "humans"), ("imen", "imens")],
    *[("man", "men"), ("datum", "data"), ("terium", "teria"), ("alumnus", "alumni")],
    *[(r"\bmouse", "mice"), ("goose", "geese"), ("tooth", "teeth"), ("leaf", "leaves")],
    *[("ysis", "yses"), ("gnosis", "gnoses"), ("movie", "movies"), ("cookie", "cookies")],
    *[(same, same) for same in ("species", "series", "fish", "sheep", "cattle", "staff", "craft")],
    *[(end, f"{end}es") for end in ("ss", "sh", "ch", "x", "virus", "campus", "tus", r"\bbus")],
    *[(f"{vowel}y", f"{vowel}ys") for vowel in "aeou"],
    ("y", "ies"),
    ("", "s"),
]
_OBJECTS = re.compile(r"\b(?:([Aa])n )?([Oo]bject)(s?)\b")


class Noun(NamedTuple):
    """A noun in both numbers."""

    one: str = "object"
    many: str = "objects"

    @classmethod
    def of(cls, given: object) -> Self:
        """From either form of an English noun, or from both with a comma between them.

        Examples
        --------
        >>> Noun.of("companies").one, Noun.of("point of sale").many, Noun.of("alga,algae").many
        ('company', 'points of sale', 'algae')
        """
        if given is None:
            return cls()
        typed = given.split(",") if isinstance(given, str) else []
        forms = [" ".join(form.split()) for form in typed]
        if len(forms) not in (1, 2) or not all(0 < len(form) <= _MOST_LETTERS for form in forms):
            raise InputError(
                f"The noun cannot be {given!r:.80}. Give a word or two, as in 'customers', or the "
                "singular and the plural, as in 'alga,algae'."
            )
        if len(forms) == 2:
            return cls(*forms)
        head, *rest = re.split(r"( (?:of|with|in|on|at|for|who) )", forms[0], maxsplit=1)
        return cls(*("".join([form, *rest]) for form in _inflected(head)))

    def counted(self, count: int) -> str:
        """As in "1 customer" or "1,200 customers"."""
        return f"{count:,} {self.one if count == 1 else self.many}"

    def into(self, sentence: str) -> str:
        """A sentence that quotes no user's text, with this noun where it speaks of objects."""

        def worded(found: re.Match[str]) -> str:
            article, word, plural = found.groups()
            noun = self.many if plural else self.one
            if article:
                is_vowel = re.match(r"(?i)(?!eu|u[a-mo-z][aeiou]|uni[tv])[aeiou]", noun)
                return f"{article}{'n' if is_vowel else ''} {noun}"
            return noun if word.islower() else noun[0].upper() + noun[1:]

        return _OBJECTS.sub(worded, sentence)


def _inflected(word: str) -> tuple[str, str]:
    for pattern, plural in _ENDINGS:
        singular = pattern.removeprefix(r"\b")
        boundary = pattern.removesuffix(singular)
        if found := re.search(f"(?i){boundary}{plural}$", word):
            return _with_ending(word, found.start(), singular), word
        if found := re.search(f"(?i){pattern}$", word):
            return word, _with_ending(word, found.start(), plural)
    raise AssertionError("The last ending fits every word.")


def _with_ending(word: str, start: int, ending: str) -> str:
    is_capital = word[start : start + 1].isupper()
    return word[:start] + (ending.capitalize() if is_capital else ending)

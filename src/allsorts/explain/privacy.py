"""Taking out of a summary what its readers should not see."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from allsorts.core.errors import count_of

LEAST_GROUP = 5  # a figure about fewer objects than this is close to a record


def without_records(summary: dict[str, Any], safe_notes: Collection[str]) -> dict[str, Any]:
    """Without ids, excerpts, single objects' curves, rare labels and notes that may quote cells."""
    method = summary["evidence"]["method"]
    method = method | ({"tree": _without_curves(method["tree"])} if "tree" in method else {})
    return summary | {
        "clusters": [_in_aggregate(cluster) for cluster in summary["clusters"]],
        "evidence": summary["evidence"] | {"method": method},
        "notes": _only(summary["notes"], safe_notes, "may quote single records"),
    }


def without_ignored(summary: dict[str, Any], ignored: Collection[str]) -> dict[str, Any]:
    """Without any mention of the ignored columns and files."""

    def kept(entries: Mapping[str, Any]) -> dict[str, Any]:
        return {name: entry for name, entry in entries.items() if name not in ignored}

    # Notes quote names. A name of a letter or two is otherwise likely to be an ordinary word.
    patterns = [re.escape(repr(name)) for name in ignored]
    patterns += [rf"(?<!\w){re.escape(name)}(?!\w)" for name in ignored if len(name) > 2]
    mention = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)
    notes = [note for note in summary["notes"] if not mention.search(note)]
    settings = {key: kept(summary["settings"][key]) for key in ("kinds", "weights", "settings")}
    return summary | {
        "notes": _only(summary["notes"], notes, "may name an ignored column"),
        "left_out": kept(summary["left_out"]),
        "settings": summary["settings"] | settings | {"ignore": []},
    }


def _only(notes: list[str], allowed: Collection[str], fault: str) -> list[str]:
    kept = [note for note in notes if note in allowed]
    n_withheld = len(notes) - len(kept)
    return (
        [*kept, f"Withheld: {count_of(n_withheld, 'note')} that {fault}."] if n_withheld else kept
    )


def _in_aggregate(cluster: dict[str, Any]) -> dict[str, Any]:
    size = cluster["size"]
    bare: dict[str, Any] = cluster | {"members": {}, "excerpts": {}}
    if size < LEAST_GROUP:
        outcomes = {name: {"known": each["known"]} for name, each in cluster["outcomes"].items()}
        hidden: dict[str, Any] = {"traits": [], "rule": None, "curves": [], "outcomes": outcomes}
        return bare | hidden | {"name": f"cluster {cluster['cluster']}"}
    return bare | {
        "traits": [_common_trait(trait) for trait in cluster["traits"] if _is_common(trait)],
        "curves": [curve | {"mode": []} for curve in cluster["curves"]],
        "outcomes": {name: _common_outcome(each) for name, each in cluster["outcomes"].items()},
    }


def _is_common(trait: dict[str, Any]) -> bool:
    holders = round(trait["inside"] * trait["known"][0]) if "level" in trait else LEAST_GROUP
    return bool(min(*trait["known"], holders) >= LEAST_GROUP)


def _common_trait(trait: dict[str, Any]) -> dict[str, Any]:
    if "shares" not in trait:
        return trait
    inside, outside = trait["known"]
    common = [s for s in trait["shares"] if round(s[1] * inside + s[2] * outside) >= LEAST_GROUP]
    return trait | {"shares": common}


def _common_outcome(outcome: dict[str, Any]) -> dict[str, Any]:
    known, shares = outcome["known"], outcome.get("shares", {})
    common = {level: s for level, s in shares.items() if round(s * known) >= LEAST_GROUP}
    if known < LEAST_GROUP or (shares and not common):
        return {"known": known}
    return outcome | {"shares": common} if shares else outcome


def _without_curves(node: dict[str, Any]) -> dict[str, Any]:
    if "parts" in node:
        return node | {"parts": [_without_curves(part) for part in node["parts"]]}
    return {key: value for key, value in node.items() if key not in ("mean", "median", "mode")}

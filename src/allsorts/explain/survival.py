"""The time to an event in each cluster, over every object, allowing for censoring."""

from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Ints, evenly_spaced
from allsorts.core.disclosure import LEAST_GROUP, is_few
from allsorts.core.names import name_key
from allsorts.core.ticks import round_numbers
from allsorts.explain.life_table import LifeTable, SurvivalCurve
from allsorts.explain.outcomes import Outcome
from allsorts.model.totals import Totals
from allsorts.parsing.censoring import event_labels
from allsorts.schema.objects import Objects
from allsorts.schema.survival import times_and_events

_MOST_STEPS = 2000  # of a curve in the summary
_MOST_TICKS = 7
_POINTS_A_TICK = 4  # of a curve without records


def survival_of(
    objects: Objects, totals: Totals, clusters: list[int], records: bool
) -> Outcome | None:
    """Each cluster's curve, median and hazard ratio, and the log-rank test, if asked for."""
    if totals.lifetimes is None or totals.lifetimes.rows.is_empty():
        return None
    rows, (time, event, *told) = totals.lifetimes.rows, objects.spec.survival
    held = times_and_events(objects.outcomes, objects.spec)[1]
    spellings = {key: key for key in rows["label"].unique().sort()}
    spellings |= {name_key(level): level for level in held.levels}
    labels = event_labels(event, spellings.values(), told)
    is_event = rows["label"].is_in(list(map(name_key, labels))).to_numpy()
    table, everyone = LifeTable.of(rows, is_event, clusters), np.ones(len(clusters), bool)
    ticks = round_numbers(0, table.times[-1], _MOST_TICKS)
    each = [_of_group(table, at, curve, ticks, records) for at, curve in enumerate(table.curves())]
    whole = table.pooled(everyone)
    overall = _of_group(whole, 0, whole.curves()[0], ticks, records)
    overall = {key: overall[key] for key in ("known", "events", "median", "interval")}
    if all(own["events"] is not None for own in each if own["known"]):
        for own, is_own in zip(each, np.eye(len(clusters), dtype=bool), strict=True):
            if ratio := table.pooled(is_own, ~is_own).hazard_ratio():
                estimate, *ends = (_shown(figure, records) for figure in ratio)
                own |= {"hazard_ratio": estimate, "hazard_interval": ends}
    else:  # or the one that is withheld would be the difference
        overall["events"] = None
    statistic, p = [_shown(figure, records) for figure in table.logrank() or ()] or (None, None)
    reading = {"time": time, "event": event, "event_labels": labels, "ticks": ticks}
    overall["exact"] = records  # whether the curves have their steps
    return Outcome(reading | overall | {"logrank_statistic": statistic, "logrank_p": p}, each)


def _shown(figure: float, records: bool) -> float:
    """All the digits of a statistic could be solved for the few that it turns on."""
    return figure if records else float(f"{figure:.2g}")


def _of_group(
    table: LifeTable, at: int, curve: SurvivalCurve, ticks: Floats, records: bool
) -> dict[str, Any]:
    n_at_risk, n_events = table.n_at_risk[at], table.n_events[at]
    known, total = int(n_at_risk[0]), int(n_events.sum())
    found: dict[str, Any] = dict.fromkeys(["events", "median", "interval", "curve", "at_risk"])
    found |= {"known": known, "hazard_ratio": None, "hazard_interval": None}
    if not known or (not records and (known < LEAST_GROUP or is_few(total))):
        return found
    at_risk = np.append(n_at_risk, 0)[table.times.searchsorted(ticks)].astype(int)
    median, *interval = map(table.median, curve)
    if not curve.surviving[table.times == interval[1]].any():
        interval[1] = None  # a curve that is down to 0 has no interval there
    if records:
        times, last = table.times[n_events > 0], table.times[n_at_risk > 0][-1]
        times = times[evenly_spaced(len(times), _MOST_STEPS)]
        times = np.unique([0, *times, last])
    else:
        times, at_risk = _safe_times(table, at, ticks), at_risk - at_risk % LEAST_GROUP
        last = table.times[n_at_risk >= LEAST_GROUP][-1]
        median, *interval = (
            t if t is not None and t <= last else None for t in (median, *interval)
        )
    lines = {
        name: np.append(1.0, line)[_ends(table, times)] for name, line in curve._asdict().items()
    }
    return found | {
        "events": total if records or not is_few(known - total) else None,
        "median": median,
        "interval": interval,
        "curve": {"time": times, **lines},
        "at_risk": at_risk,
    }


def _ends(table: LifeTable, times: Floats) -> Ints:
    """How many of the table's times have come by each of some others."""
    return table.times.searchsorted(times, "right")


def _safe_times(table: LifeTable, at: int, ticks: Floats) -> Floats:
    """Round times between which a group has no events or several, and after which several stay."""
    step = ticks[1] / _POINTS_A_TICK if len(ticks) > 1 else 1
    grid = np.round(step * np.arange(len(ticks) * _POINTS_A_TICK), 12)
    n_before = np.append(0, np.cumsum(table.n_events[at]))[_ends(table, grid)]
    n_staying = np.append(table.n_at_risk[at], 0)[_ends(table, grid)]
    kept, n_counted, total = [], 0, table.n_events[at].sum()
    for time, count, staying in zip(grid, n_before, n_staying, strict=True):
        if staying >= LEAST_GROUP and not (is_few(count - n_counted) or is_few(total - count)):
            kept.append(time)
            n_counted = count
    return np.array(kept)

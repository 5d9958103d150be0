"""Time rivals against each other in one run, and print the ratios."""

import os
import platform
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


class Timed(NamedTuple):
    seconds: float
    answer: Any


class Row(NamedTuple):
    work: str
    peer: str
    peer_seconds: float
    own_seconds: float
    target: float | None = None


def race(rivals: Mapping[str, Callable[[], Any]], repeats: int = 5) -> dict[str, Timed]:
    """Each rival's best time, and its answer from a first run that is not timed.

    The rivals take turns, so that a busy spell of the machine falls on all of them.
    """
    answers = {name: run() for name, run in rivals.items()}
    best = dict.fromkeys(rivals, float("inf"))
    for _ in range(repeats):
        for name, run in rivals.items():
            start = time.perf_counter()
            answer = run()
            best[name] = min(best[name], time.perf_counter() - start)
            del answer  # freeing it is no part of anyone's time
    return {name: Timed(best[name], answers[name]) for name in rivals}


def print_ratios(rows: Sequence[Row]) -> None:
    """A Markdown table, and the hardware that it was measured on."""
    print("| Work | Peer | Peer's time | allsorts | Ratio | Target |\n|---|---|--:|--:|--:|---|")
    for work, peer, theirs, ours, target in rows:
        ratio = theirs / ours
        verdict = f"{target:g}x: {'met' if ratio >= target else 'MISSED'}" if target else ""
        print(f"| {work} | {peer} | {theirs:.3f} s | {ours:.3f} s | {ratio:.1f}x | {verdict} |")
    print(f"\n{hardware()}")


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.processor() or platform.machine()
    return (
        f"{processor}, {THREADS} threads, {platform.system()}, Python {platform.python_version()}"
    )

"""``allsorts cluster``."""

import json
from pathlib import Path
from typing import Annotated

import typer

from allsorts.cli.options import (
    Files,
    Invocation,
    Partitioned,
    Scheduler,
    comparing,
    counting,
    opening,
    option,
    seeding,
    taking,
)
from allsorts.cli.terminal import drafting, say, show_notes, working, write

_METHODS = "auto (default), kmedoids, hk-medoids, kmeans, spectral, markov, mixture, functional"
_OUTPUTS = "report.html", "clusters.csv", "summary.json", "model.allsorts"


@taking(counting, seeding, comparing, opening)
def cluster(
    run: Invocation,
    files: Files,
    output: Annotated[
        Path, option("--output -o", "DIR", "The folder for the results. Default: allsorts-output.")
    ] = Path("allsorts-output"),
    method: Annotated[str | None, option("--method", "NAME", f"{_METHODS} or late-fusion.")] = None,
    previous: Annotated[
        str | None, option("--previous", "MODEL", "Keep an earlier model's numbers and names.")
    ] = None,
    no_records: Annotated[
        bool,
        typer.Option("--no-records", help="Keep single objects out of the report and summary."),
    ] = False,
    scheduler: Scheduler = None,
    partitioned: Partitioned = False,
) -> None:
    """Cluster objects, and say whether the clusters are real."""
    from allsorts import api
    from allsorts.io.outputs import Contents, check_targets

    inputs = run.inputs(*files, previous)
    check_targets([output / name for name in _OUTPUTS], inputs)
    spec, parts = run.spec(method=method), output / "clusters" if partitioned else None
    with (
        working(spec.jobs),
        drafting(partitioned),
        api.clustering(files, spec, previous, scheduler, parts) as result,
    ):
        report = result.to_html(records=not no_records).encode(errors="replace")
        summary = json.dumps(result.summary(records=not no_records), indent=2).encode() + b"\n"
        made: list[Contents] = [report, result.write_csv, summary, result.model.to_bytes()]
        contents = {output / name: each for name, each in zip(_OUTPUTS, made, strict=True)}
        if partitioned:
            del contents[output / "clusters.csv"]
        write(contents, [*inputs, *result.inputs()])
    names = ", ".join(_OUTPUTS).replace(".csv", "/" if partitioned else ".csv")
    say(f"{result.describe()}\n\nWrote {names} in {output}.")
    show_notes(result.notes, kept_in=None if no_records else output / "summary.json")

"""``allsorts cluster``."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from allsorts.cli.options import Files, Run, comparing, counting, opening, option, taking
from allsorts.cli.terminal import say, show_notes, write

if TYPE_CHECKING:
    from allsorts.outputs import Contents
    from allsorts.placement import Placed

_METHODS = "auto (default), kmedoids, hk-medoids, kmeans, spectral, markov, mixture, functional"
_OUTPUTS = "report.html", "clusters.csv", "summary.json", "model.allsorts"


@taking(counting, comparing, opening)
def cluster(
    run: Run,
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
) -> None:
    """Cluster objects, and say whether the clusters are real."""
    cluster_files(run, files, output, method, previous, records=not no_records)


def cluster_files(
    run: Run,
    files: list[str],
    folder: Path,
    method: str | None = None,
    previous: str | None = None,
    *,
    records: bool = True,
) -> None:
    """Cluster, write the results into a folder, and describe them."""
    from allsorts import api
    from allsorts.outputs import check_targets, files_of

    inputs = run.inputs(*files, previous)
    check_targets([folder / name for name in _OUTPUTS], inputs)
    with run.reading(files, method=method) as objects:
        result = api.cluster(objects, previous=previous)
        report = result.to_html(records=records).encode(errors="replace")
        summary = json.dumps(result.summary(records=records), indent=2).encode() + b"\n"
        made = report, clusters_csv(result), summary, result.model.to_bytes()
        contents = {folder / name: each for name, each in zip(_OUTPUTS, made, strict=True)}
        write(contents, [*inputs, *files_of(objects)])
    say(f"{result.describe()}\n\nWrote {', '.join(_OUTPUTS)} in {folder}.")
    show_notes(result.notes, kept_in=records and folder / "summary.json")


def clusters_csv(placed: "Placed") -> "Contents":
    """A row for each object."""
    from allsorts.outputs import as_csv

    return as_csv(placed.to_polars(), decimals=4)

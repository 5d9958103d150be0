"""``allsorts cluster``."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from allsorts.cli.edits import editing
from allsorts.cli.invocation import Invocation, taking
from allsorts.cli.options import (
    USUAL_FOLDER,
    Files,
    OutputFolder,
    Partitioned,
    Scheduler,
    comparing,
    counting,
    opening,
    option,
    seeding,
)
from allsorts.cli.steering import steering
from allsorts.cli.terminal import as_json, drafting, say, show_notes, working, write

_METHODS = "auto (default), kmedoids, hk-medoids, kmeans, spectral, markov, mixture, functional"
_WORKBOOK = "clusters.xlsx"
OUTPUTS = "report.html", "clusters.csv", "summary.json", "model.allsorts"


@taking(counting, steering, editing, seeding, comparing, opening)
def cluster(
    run: Invocation,
    files: Files,
    output: OutputFolder = USUAL_FOLDER,
    method: Annotated[str | None, option("--method", "NAME", f"{_METHODS} or late-fusion.")] = None,
    previous: Annotated[
        str | None, option("--previous", "MODEL", "Keep an earlier model's numbers and names.")
    ] = None,
    noun: Annotated[
        str | None, option("--noun", "WORD", "What to call the objects, as in customers.")
    ] = None,
    excel: Annotated[
        bool, typer.Option("--excel", help=f"Also write {_WORKBOOK}: the profile and the rows.")
    ] = False,
    no_records: Annotated[
        bool,
        typer.Option("--no-records", help="Keep single objects out of what is to be shared."),
    ] = False,
    explore: Annotated[
        bool, typer.Option("--explore", help="Show other counts and groupings in the report.")
    ] = False,
    scheduler: Scheduler = None,
    partitioned: Partitioned = False,
) -> None:
    """Cluster objects, and say whether the clusters are real."""
    from allsorts import api
    from allsorts.io.outputs import Contents, check_targets
    from allsorts.io.table_files import notes_on

    inputs, stale = run.inputs(*files, previous), stale_labels(output, partitioned)
    report, labels, summary, model = (output / name for name in OUTPUTS)
    book = output / _WORKBOOK
    optional = [*([] if partitioned else [labels]), *([book] if excel else [])]
    check_targets([report, summary, model, *stale, *optional], inputs)
    spec, parts = run.spec(method=method, noun=noun), labels.with_suffix("")
    with (
        working(spec.jobs),
        drafting(partitioned),
        api.clustering(files, spec, previous, scheduler, parts if partitioned else None) as result,
    ):
        page = result.to_html(records=not no_records, explore=explore)
        contents: dict[Path, Contents | Path | None] = {
            report: page.encode(errors="replace"),
            summary: as_json(result.summary(records=not no_records)),
            model: result.model.to_bytes(),
            **({parts: result.census.folder} if partitioned else {labels: result.as_file(labels)}),
        }
        if workbook := excel and result.as_workbook(records=not no_records):
            contents[book] = workbook
        write(dict.fromkeys(stale) | contents, [*inputs, *result.inputs()])
    if stale and not partitioned:
        with suppress(OSError):  # it holds something of the user's
            parts.rmdir()
    names = ", ".join(OUTPUTS).replace(".csv", "/" if partitioned else ".csv")
    names += f", {_WORKBOOK}" if excel else ""
    say(f"{result.describe()}\n\nWrote {names} in {output}.")
    show_notes(result.notes, kept_in=None if no_records else summary)
    show_notes(notes_on(result.census.changes, parts))
    if workbook:
        show_notes(workbook.notes)
    elif book.exists():  # it is not removed, as people go on working in a workbook
        show_notes([f"{book} is not of this run. Give --excel to replace it."])


def stale_labels(output: Path, partitioned: bool) -> list[Path]:
    """An earlier run's labels in the form that this one does not write, and so does not replace."""
    from allsorts.io.outputs import parts_in

    if not partitioned:
        return parts_in(output / "clusters")
    with suppress(OSError), (labels := output / "clusters.csv").open("rb") as file:
        return [labels] if b"confidence" in file.readline(10_000) else []  # or it is the user's
    return []

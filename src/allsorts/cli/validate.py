"""``allsorts validate``."""

from pathlib import Path
from typing import Annotated

import typer

from allsorts.cli.invocation import Invocation, taking
from allsorts.cli.options import (
    USUAL_FOLDER,
    CaseWeight,
    Files,
    ModelFile,
    Outcomes,
    OutputFolder,
    Scheduler,
    Survival,
    codes_in,
    opening,
    option,
    pairs_in,
    seeding,
)
from allsorts.cli.terminal import as_json, say, show_notes, working, write

OUTPUTS = "validation.html", "validation.json", "validation.csv"  # so a fit's folder may be used


@taking(seeding, opening)
def validate(
    run: Invocation,
    model: ModelFile,
    files: Files,
    output: OutputFolder = USUAL_FOLDER,
    outcome: Outcomes = None,
    survival: Survival = None,
    case_weight: CaseWeight = None,
    missing: Annotated[
        list[str] | None,
        option("--missing", "CODES", "Codes that mean a gap in those, as in 99,-9."),
    ] = None,
    spec: Annotated[
        str | None, option("--spec", "FILE.toml", "The fit's, for its outcomes and case weight.")
    ] = None,
    column: Annotated[
        list[str] | None, option("--column", "FITTED=HEADER", "A fitted column's header here.")
    ] = None,
    no_records: Annotated[
        bool,
        typer.Option("--no-records", help="Keep single objects out of the report and summary."),
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Say whether a model's clusters come back in a second cohort."""
    from allsorts import api
    from allsorts.io.outputs import Contents, check_targets

    report, summary, labels = (output / name for name in OUTPUTS)
    check_targets([report, summary, labels], [model, *files])
    options = {**run.options, "outcomes": outcome or (), "survival": survival}
    options |= {"case_weight": case_weight, "random_state": options.pop("seed")}
    options |= {
        "missing": [code for codes in missing or () for code in codes_in(codes)],
        "spec": spec,
    }
    columns = dict(pairs_in(column, "--column", "size=tumour_mm"))
    with working(options.pop("jobs")):
        found = api.load(model).validate(*files, columns=columns, scheduler=scheduler, **options)
        contents: dict[Path, Contents] = {
            report: found.to_html(records=not no_records).encode(errors="replace"),
            summary: as_json(found.summary(records=not no_records)),
            labels: found.as_file(labels),
        }
        write(contents, [model, *found.inputs()])
        say(f"{found.describe()}\n\nWrote {', '.join(OUTPUTS)} in {output}.")
        show_notes(found.notes, kept_in=None if no_records else summary)

"""``allsorts assign``."""

from pathlib import Path
from typing import Annotated

import typer

from allsorts.cli.options import Files, Invocation, Partitioned, Scheduler, opening, option, taking
from allsorts.cli.terminal import drafting, say, show_notes, working, write
from allsorts.core.errors import count_of


@taking(opening)
def assign(
    run: Invocation,
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model.allsorts file.")],
    files: Files,
    output: Annotated[Path, option("--output -o", "FILE", "The CSV file to write.")],
    scheduler: Scheduler = None,
    partitioned: Partitioned = False,
) -> None:
    """Put new objects in the clusters of a saved model."""
    from allsorts.io.outputs import check_targets
    from allsorts.model.model import Model

    if not partitioned:
        check_targets([output], [model, *files])
    options = {**run.options, "scheduler": scheduler, "parts": output if partitioned else None}
    with working(options.pop("jobs")), drafting(partitioned):
        assigned = Model.load(model).assign(*files, **options)
    if not partitioned:
        write({output: assigned.write_csv}, assigned.inputs())
    objects, outliers = assigned.n_objects, assigned.n_outliers
    say(f"Wrote {output}: {count_of(objects, 'object')}, {count_of(outliers, 'outlier')}.")
    say(f"\n{assigned.describe()}")
    show_notes(assigned.notes)

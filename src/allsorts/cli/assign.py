"""``allsorts assign``."""

from pathlib import Path
from typing import Annotated

import typer

from allsorts.cli.cluster import clusters_csv
from allsorts.cli.options import Files, Run, opening, option, taking
from allsorts.cli.terminal import say, show_notes, working, write
from allsorts.errors import count_of


@taking(opening)
def assign(
    run: Run,
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model.allsorts file.")],
    files: Files,
    output: Annotated[Path, option("--output -o", "FILE", "The CSV file to write.")],
) -> None:
    """Put new objects in the clusters of a saved model."""
    from allsorts.model import Model
    from allsorts.outputs import check_targets, files_of

    check_targets([output], [model, *files])
    options = dict(run.options)
    with working(options.pop("jobs")):
        assigned = Model.load(model).assign(*files, **options)
    write({output: clusters_csv(assigned)}, files_of(assigned.objects))
    objects, outliers = len(assigned.objects), int(assigned.outlier.sum())
    say(f"Wrote {output}: {count_of(objects, 'object')}, {count_of(outliers, 'outlier')}.")
    show_notes(assigned.notes)

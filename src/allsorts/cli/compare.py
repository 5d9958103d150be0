"""``allsorts compare``."""

from pathlib import Path
from typing import Annotated

from allsorts.cli.invocation import Invocation, taking
from allsorts.cli.options import Files, comparing, counting, opening, option, seeding
from allsorts.cli.terminal import say, show_notes, write


@taking(counting, seeding, comparing, opening)
def compare(
    run: Invocation,
    files: Files,
    output: Annotated[Path | None, option("--output -o", "FILE", "Also write the scores.")] = None,
) -> None:
    """Score the methods side by side on the same objects."""
    from allsorts import api
    from allsorts.io.table_files import TableFile

    with run.reading(files, output) as objects:
        comparison = api.compare(objects)
    if output:
        write({output: TableFile.of(comparison.to_frame(), output)})
    say(comparison.describe())
    show_notes(objects.notes)

"""``allsorts sample``."""

from typing import Annotated

import typer

from allsorts.cli.invocation import Invocation, taking
from allsorts.cli.options import Files, Output, opening, option, seeding
from allsorts.cli.terminal import say, show_notes, write
from allsorts.core.errors import count_of


@taking(seeding, opening)
def sample(
    run: Invocation,
    files: Files,
    output: Output,
    n: Annotated[int, option("-n", "N", "The number of rows.")],
    by: Annotated[str | None, option("--by", "COL", "Sample each level in proportion.")] = None,
    equal: Annotated[bool, typer.Option("--equal", help="Give the levels equal shares.")] = False,
    mean_age: Annotated[
        int | None, option("--mean-age", "ROWS", "Favour late rows: this far back on average.")
    ] = None,
    weight_column: Annotated[
        str | None, option("--weight-column", "NAME", "Add how many rows each one stands for.")
    ] = None,
) -> None:
    """Draw rows from a table of any size, with their side rows."""
    from allsorts.core.spec import Spec
    from allsorts.io.outputs import check_targets
    from allsorts.io.table_files import TableFile, format_of
    from allsorts.schema.options import overlaid
    from allsorts.tools.sampling import draw

    format_of(output)
    check_targets([output], files)
    drawn = draw(files, overlaid(Spec(), run.options), n=n, by=by, equal=equal, mean_age=mean_age)
    names = [sheet.name for sheet in drawn.sheets[1:]]
    paths = [output, *(output.with_stem(f"{output.stem}_{name}") for name in names)]
    frames = [drawn.weighted(drawn.frames[0], weight_column), *drawn.frames[1:]]
    written = list(zip(paths, frames, drawn.sheets, strict=True))
    write(
        {path: TableFile.of(frame, path, sheet.separator) for path, frame, sheet in written}, files
    )
    say(f"Wrote {output}: {frames[0].height:,} of {count_of(drawn.n_seen, 'row')}.")
    for path, frame, sheet in written[1:]:
        say(f"Wrote {path}: their {count_of(frame.height, 'row')} of {sheet.origin}.")
    show_notes(drawn.notes)

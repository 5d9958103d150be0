"""``allsorts discretize``, ``impute``, ``embed`` and ``rank``."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from allsorts.cli.invocation import Invocation, taking
from allsorts.cli.options import Files, Output, comparing, opening, option, seeding
from allsorts.cli.terminal import say, show_notes, write
from allsorts.core.errors import count_of
from allsorts.core.printable import aligned

if TYPE_CHECKING:
    import polars as pl

    from allsorts.schema.objects import Objects

_HOPKINS_NOTE = (
    "0.5 means evenly spread. A higher score is no proof of clusters: one normal cloud "
    "gets 0.9 or more. `allsorts cluster` gives a verdict."
)


def _method(names: str) -> Any:
    return option("--method", "NAME", names)


@taking(seeding, comparing, opening)
def discretize(
    run: Invocation,
    files: Files,
    output: Output,
    bins: Annotated[int, option("--bins", "N", "The most bins in a column. Default: 3.")] = 3,
    method: Annotated[str, _method("correlation (default), frequency or width.")] = "correlation",
    way_back: Annotated[
        str | None,
        option("--way-back", "HOW", "From the components: neighbours (default) or direct."),
    ] = None,
    refine: Annotated[bool, typer.Option(help="Move cuts to keep more association.")] = True,
    evaluate: Annotated[bool, typer.Option("--evaluate", help="Compare the methods.")] = False,
) -> None:
    """Cut numbers into bins that keep their associations."""
    from allsorts.core.cuts import interval_labels
    from allsorts.tools import api
    from allsorts.tools.bins import Bins, compared
    from allsorts.tools.inputs import unjoined
    from allsorts.tools.tables import changed

    with _reading(run, files, output) as given:
        objects = unjoined(given)
        settings = {"n_bins": bins, "method": method, "way_back": way_back, "refine": refine}
        fitted = api.run(Bins.fit, objects, settings, "discretize")
        _write(changed(objects, fitted.labels(objects)), objects, output)
        say(f"Wrote {output}: {count_of(len(fitted.cuts), 'column')} in bins.\n")
        lines = [[name, " | ".join(interval_labels(cuts))] for name, cuts in fitted.cuts.items()]
        say("\n".join(aligned(lines)))
        if evaluate:
            say(
                "\nRank correlation, over the pairs of fields, of the association before and after"
                "\n(with a yes/no field, 'before' is the point-biserial correlation):\n"
            )
            _show(compared(objects, fitted, method, bins), ".3f")


@taking(seeding, comparing, opening)
def impute(
    run: Invocation,
    files: Files,
    output: Output,
    method: Annotated[str | None, _method("auto (default), gaussian or neighbours.")] = None,
) -> None:
    """Fill the gaps in the table's numbers, categories and dates."""
    import polars as pl

    from allsorts.tools import api
    from allsorts.tools.imputation import Filler
    from allsorts.tools.inputs import unjoined
    from allsorts.tools.tables import changed

    with _reading(run, files, output) as given:
        objects = unjoined(given)
        filler = api.run(Filler.fit, objects, {"method": method}, "impute")
        patches = filler.patches(objects)
        _write(changed(objects, patches), objects, output)
        counts = {header: len(patch.rows) for header, patch in patches.items()}
        say(f"Wrote {output}: {count_of(sum(counts.values()), 'cell')} filled.")
        rows = [
            row | {"filled": counts[row["name"]]} for row in filler.errors if row["name"] in counts
        ]
        if rows:
            say("\nErrors on known cells that were hidden:\n")
            _show(pl.DataFrame(rows), ".4g")
        left = {
            n: int((~f.values.present).sum()) - counts.get(n, 0) for n, f in objects.fields.items()
        }
        show_notes(f"{n!r} still lacks {count_of(left[n], 'value')}." for n in left if left[n])


@taking(seeding, comparing, opening)
def embed(
    run: Invocation,
    files: Files,
    output: Output,
    dimensions: Annotated[
        int | None, option("--dimensions -d", "N", "The most coordinates. Default: 8.")
    ] = None,
    method: Annotated[
        str | None, _method("spectral (default), mds, pca, lsa, haar or sax.")
    ] = None,
    alphabet: Annotated[
        int | None, option("--alphabet", "N", "Symbols of sax. Default: 4.")
    ] = None,
) -> None:
    """Write coordinates for every object."""
    from allsorts.tools import api
    from allsorts.tools.embedding import embedded, with_ids

    with _reading(run, files, output) as objects:
        settings = {"n_components": dimensions, "method": method, "alphabet": alphabet}
        fitted, coordinates = api.run(embedded, objects, settings, "embed")
        _write(with_ids(objects, fitted.columns, coordinates), objects, output, is_table=False)
        width = count_of(len(fitted.columns), "coordinate")
        say(f"Wrote {output}: {width} for {count_of(len(objects), 'object')}.")
        show_notes(fitted.notes)


@taking(seeding, comparing, opening)
def rank(
    run: Invocation,
    files: Files,
    output: Annotated[Path | None, option("--output -o", "FILE", "Also write the scores.")] = None,
    method: Annotated[str | None, _method("laplacian (default), entropy or hopkins.")] = None,
) -> None:
    """Rank the fields and parts by their cluster structure."""
    from allsorts.tools import api
    from allsorts.tools.inputs import unjoined
    from allsorts.tools.ranking import ranked

    with _reading(run, files, output, writes_objects=False) as objects:
        scores = api.run(ranked, unjoined(objects), {"method": method}, "rank")
        if output:
            _write(scores, objects, output, is_table=False)
        _show(scores, ".3f")
        if method == "hopkins":
            show_notes([_HOPKINS_NOTE])


@contextmanager
def _reading(
    run: Invocation, files: list[str], output: Path | None, writes_objects: bool = True
) -> Iterator["Objects"]:
    """The objects, whose notes follow the results."""
    from allsorts.io.table_files import format_of

    with run.reading(files, output) as objects:
        if output and writes_objects:
            format_of(output, len(objects))
        yield objects
    show_notes(objects.notes)


def _write(frame: "pl.DataFrame", objects: "Objects", output: Path, is_table: bool = True) -> None:
    from allsorts.io.table_files import TableFile

    write({output: TableFile.of(frame, output, objects.sheets[0].separator if is_table else None)})


def _show(frame: "pl.DataFrame", style: str) -> None:
    def text(cell: Any) -> str:
        return "-" if cell is None else format(cell, style if isinstance(cell, float) else "")

    rows = [list(map(text, row)) for row in frame.fill_nan(None).rows()]
    say("\n".join(aligned([[name.replace("_", " ") for name in frame.columns], *rows])))

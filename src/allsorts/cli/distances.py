"""``allsorts distances``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from allsorts.cli.invocation import Invocation, taking
from allsorts.cli.options import Files, Scheduler, comparing, opening, option
from allsorts.cli.terminal import say, show_notes, working, write
from allsorts.core.errors import InputError, count_of

if TYPE_CHECKING:
    import polars as pl

    from allsorts.io.outputs import Contents
    from allsorts.space.matrices import Distances

_ARRAYS = ".npz", ".npy"
_FORMATS = ".npz for every matrix, or .csv, .tsv, .parquet, .xlsx or .npy for the fused one"


@taking(comparing, opening)
def distances(
    run: Invocation,
    files: Files,
    output: Annotated[Path, option("--output -o", "FILE", f"The file to write: {_FORMATS}.")],
    scheduler: Scheduler = None,
) -> None:
    """Write the distance between every pair of objects."""
    from allsorts import api
    from allsorts.io.outputs import check_targets
    from allsorts.io.table_files import format_of

    suffix = output.suffix.lower()
    if suffix not in (*_ARRAYS, ".csv", ".tsv", ".parquet", ".xlsx"):
        raise InputError(f"Cannot tell the format of {output}. End its name with {_FORMATS}.")
    spec = run.spec()
    with working(spec.jobs):
        objects = api.read_for_pairs(files, spec)
        check_targets([output], run.inputs(*objects.files()))
        if suffix not in _ARRAYS:
            format_of(output, len(objects), 1 + len(objects))
        found = api.distances(objects, each_part=suffix == ".npz", scheduler=scheduler)
    write({output: _contents(found, objects.ids, output)})
    say(f"Wrote {output}: the distances between {count_of(len(objects), 'object')}.")
    show_notes(objects.notes)


def _contents(found: "Distances", ids: "pl.Series", output: Path) -> "Contents":
    import numpy as np
    import polars as pl

    from allsorts.io.table_files import TableFile

    names, suffix = ids.cast(pl.String).to_list(), output.suffix.lower()
    if suffix == ".npy":
        return lambda file: np.save(file, found.fused)
    if suffix != ".npz":
        frame, corner = pl.DataFrame(found.fused, names, orient="col"), ids.name
        while corner in names:
            corner += "_"
        return TableFile.of(frame.insert_column(0, ids.alias(corner)), output, decimals=6)
    arrays = {name: getattr(found, name) for name in ("fused", "missing", "disagreement")}
    arrays |= {f"part:{name}": matrix for name, matrix in found.parts.items()}
    return lambda file: np.savez(file, ids=np.array(names), **arrays)

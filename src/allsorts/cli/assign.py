"""``allsorts assign``."""

from allsorts.cli.invocation import Invocation, taking
from allsorts.cli.options import Files, ModelFile, Output, Partitioned, Scheduler, opening
from allsorts.cli.terminal import drafting, say, show_notes, working, write
from allsorts.core.errors import InputError, count_of


@taking(opening)
def assign(
    run: Invocation,
    model: ModelFile,
    files: Files,
    output: Output,
    scheduler: Scheduler = None,
    partitioned: Partitioned = False,
) -> None:
    """Put new objects in the clusters of a saved model."""
    from allsorts.fitted_model import Model
    from allsorts.io.outputs import check_targets
    from allsorts.io.table_files import format_of, notes_on

    if not partitioned:
        format_of(output)
        check_targets([output], [model, *files])
    elif output.suffix.lower() in (".tsv", ".parquet", ".xlsx"):
        raise InputError(
            f"--partitioned writes a folder of CSV files. Name it without {output.suffix}."
        )
    options = {**run.options, "scheduler": scheduler, "parts": output if partitioned else None}
    with working(options.pop("jobs")), drafting(partitioned):
        assigned = Model.load(model).assign(*files, **options)
    if not partitioned:
        write({output: assigned.as_file(output)}, assigned.inputs())
    objects, outliers = assigned.n_objects, assigned.n_outliers
    say(f"Wrote {output}: {count_of(objects, 'object')}, {count_of(outliers, 'outlier')}.")
    say(f"\n{assigned.describe()}")
    show_notes([*assigned.notes, *notes_on(assigned.census.changes, output)])

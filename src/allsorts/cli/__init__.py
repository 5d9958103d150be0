"""The command line. A new command is one module and one entry in `COMMANDS`.

A command imports the library inside its function, so that ``--help`` stays quick and ``--jobs`` is
known before any thread pool starts.
"""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from allsorts.cli import (
    assign,
    cluster,
    compare,
    demo,
    distances,
    inspect,
    prepare,
    sample,
    sql,
    validate,
)
from allsorts.cli.edits import OrderedCommand
from allsorts.cli.terminal import console, warn
from allsorts.core.errors import InputError
from allsorts.core.version import __version__

COMMANDS: list[Callable[..., None]] = [
    cluster.cluster,
    assign.assign,
    validate.validate,
    sql.sql,
    inspect.inspect,
    compare.compare,
    distances.distances,
    prepare.discretize,
    prepare.impute,
    prepare.embed,
    sample.sample,
    prepare.rank,
    demo.demo,
]
_OBJECTS_A_COLLECTION = 500_000  # the imports alone make nearly as many, and none is garbage


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit: with 0, with 2 for bad input, or with 130 after Ctrl-C."""
    if arguments is None:
        _own_the_process()
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,  # rich would double the time that help takes
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_allsorts)
    for command in COMMANDS:
        app.command(cls=OrderedCommand)(command)
    try:
        with console():
            app(arguments, prog_name="allsorts")
    except InputError as error:
        warn(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        warn("Error: there is not enough memory for this. Use fewer objects, or free some.")
        sys.exit(1)


def _own_the_process() -> None:
    """Settings that save a third of a small run, but that a library must leave to its host."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the block runner never uses its pool, which spins
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)  # or leaving would search all that was imported for cycles


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"allsorts {__version__}")
        raise typer.Exit


def _allsorts(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Cluster objects described by tables, text, time series, curves and images at once."""

"""``allsorts demo``."""

import shlex
from pathlib import Path
from typing import Annotated

from allsorts.cli.cluster import cluster
from allsorts.cli.options import option
from allsorts.cli.terminal import say, write


def demo(
    output: Annotated[
        Path, option("--output -o", "DIR", "The folder for it all. Default: demo-output.")
    ] = Path("demo-output"),
) -> None:
    """Make a synthetic plant catalogue, and cluster it."""
    from allsorts.demo import INPUTS, OUTCOME, catalogue

    folder = output / "data"
    write({folder / name: contents for name, contents in catalogue().items()})
    files = [str(folder / name) for name in INPUTS]
    command = shlex.join(["allsorts", "cluster", *files, "--outcome", OUTCOME, "-o", str(output)])
    say(f"Wrote a synthetic plant catalogue in {folder}. Now running:\n\n  {command}\n")
    cluster(files=files, output=output, outcome=[OUTCOME])

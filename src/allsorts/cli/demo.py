"""``allsorts demo``."""

import hashlib
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from allsorts.cli.cluster import OUTPUTS, cluster, stale_labels
from allsorts.cli.options import option
from allsorts.cli.terminal import say, write
from allsorts.core.errors import InputError

_RECEIPT = ".demo-checksums"  # of what the demo wrote, which is all that it may replace


def demo(
    output: Annotated[
        Path, option("--output -o", "DIR", "The folder for it all. Default: demo-output.")
    ] = Path("demo-output"),
) -> None:
    """Make a synthetic plant catalogue, and cluster it."""
    from allsorts.demo import INPUTS, OUTCOME, catalogue

    folder, results = output / "data", [output / name for name in OUTPUTS]
    data = {folder / name: contents for name, contents in catalogue().items()}
    receipt = folder / _RECEIPT
    ours = receipt.read_bytes().split() if receipt.is_file() else []
    for path in [*data, *results, *stale_labels(output, partitioned=False)]:
        if path.is_file() and _checksum(path.read_bytes()) not in ours:
            raise InputError(
                f"The demo would replace {path}, which is not as it left it. "
                "Give it a new folder with -o."
            )
    earlier = [path.read_bytes() for path in results if path.is_file()]
    write(data | {receipt: _checksums([*data.values(), *earlier])})
    files = [str(folder / name) for name in INPUTS]
    command = shlex.join(["allsorts", "cluster", *files, "--outcome", OUTCOME, "-o", str(output)])
    say(f"Wrote a synthetic plant catalogue in {folder}. Now running:\n\n  {command}\n")
    cluster(files=files, output=output, outcome=[OUTCOME])
    write({receipt: _checksums([*data.values(), *map(Path.read_bytes, results)])})


def _checksum(contents: bytes) -> bytes:
    return hashlib.sha256(contents).hexdigest().encode()


def _checksums(files: Iterable[bytes]) -> bytes:
    return b"\n".join(map(_checksum, files))

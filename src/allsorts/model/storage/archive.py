"""The zip around a model: its version, its checksum and its limits."""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from msgspec.structs import asdict

from allsorts.core.errors import InputError
from allsorts.core.version import __version__
from allsorts.model.baseline import Baseline
from allsorts.model.stages import Stages
from allsorts.model.storage import arrays, format1
from allsorts.model.storage.codec import UnknownKindError, as_tree, from_tree
from allsorts.model.storage.record import VERSION, ModelRecord

FORMAT = "allsorts model"
MOST_BYTES = 1_000_000_000  # unpacked
MOST_MEMBERS = 100_000
_INDEX, _STAGES, _ARRAYS, _CHECKSUM = "model.json", "stages.json", "arrays.bin", "checksum.txt"
_WAY_OUT = "Give the model.allsorts that `allsorts cluster` wrote, or cluster again."


def packed(stages: Stages, names: tuple[str, ...], baseline: Baseline | None = None) -> bytes:
    """The file for a model. The same contents always give the same bytes."""
    index = {"format": FORMAT, "version": VERSION, "written_by": __version__}
    members = {_INDEX: json.dumps(index).encode()}
    tree = as_tree(ModelRecord(**vars(stages), names=names, baseline=baseline))
    members[_STAGES], members[_ARRAYS] = arrays.dumped(tree)
    members[_CHECKSUM] = checksum(members)
    _check_size("The model", [len(data) for data in members.values()], "Use fewer fields.")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def unpacked(path: str | os.PathLike[str]) -> tuple[Stages, tuple[str, ...], Baseline | None]:
    """What `packed` put in a file, or an error that says what is wrong with the file."""
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {_WAY_OUT}") from None
    try:
        with file:
            contents = asdict(_record(_members(file, str(path)), str(path)))
    except InputError:
        raise
    except UnknownKindError as error:
        raise InputError(
            f"{path} needs the kind {str(error)!r}, which this installation lacks. Upgrade "
            "allsorts or, if it is a kind of your own, register it first."
        ) from None
    except Exception as error:  # zip, JSON and array readers each have many ways to fail
        raise _damaged(path, error) from error
    names, baseline = contents.pop("names"), contents.pop("baseline")
    return Stages(**contents), names, baseline


def checksum(members: Mapping[str, bytes]) -> bytes:
    """The SHA-256 of the other members' own SHA-256 digests, taken in order of name."""
    digests = (
        hashlib.sha256(members[name]).digest() for name in sorted(members.keys() - {_CHECKSUM})
    )
    return hashlib.sha256(b"".join(digests)).hexdigest().encode()


def _damaged(path: object, why: object) -> InputError:
    return InputError(f"{path} is damaged or was altered ({why!s:.100}). {_WAY_OUT}")


def _foreign(path: str) -> InputError:
    return InputError(f"{path} is not an allsorts model. {_WAY_OUT}")


def _members(file: IO[bytes], path: str) -> dict[str, bytes]:
    if file.read(2) != b"PK":
        raise _foreign(path)
    with zipfile.ZipFile(file) as archive:
        entries = archive.infolist()
        _check_size(path, [entry.file_size for entry in entries], _WAY_OUT)
        # Other ways of packing cannot be stopped at the size that an entry declares.
        is_plain = all(
            e.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries
        )
        if _INDEX not in archive.namelist() or not is_plain:
            raise _foreign(path)
        return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}


def _record(members: Mapping[str, bytes], path: str) -> ModelRecord:
    index = json.loads(members[_INDEX])
    if not isinstance(index, dict) or index.get("format") != FORMAT:
        raise _foreign(path)
    if index["version"] > VERSION:
        raise InputError(
            f"{path} is a model of version {index['version']}, newer than the version {VERSION} "
            "that this release reads. Upgrade allsorts."
        )
    if members.get(_CHECKSUM) != checksum(members):
        raise _damaged(path, "its checksum does not match")
    if index["version"] == 1:
        record = from_tree(format1.upgraded(index, members))
    else:
        record = from_tree(arrays.loaded(members[_STAGES], members[_ARRAYS]))
    if record.schema.kinds.keys() != set(record.encoder.inputs) or record.numbers.max() < 0:
        raise _damaged(path, "its fields or clusters do not add up")
    return record


def _check_size(what: str, sizes: list[int], way_out: str) -> None:
    if sum(sizes) > MOST_BYTES or len(sizes) > MOST_MEMBERS:
        raise InputError(
            f"{what} unpacks to {sum(sizes) / 1e6:,.0f} MB in {len(sizes):,} pieces; the limit is "
            f"{MOST_BYTES / 1e6:,.0f} MB in {MOST_MEMBERS:,}. {way_out}"
        )

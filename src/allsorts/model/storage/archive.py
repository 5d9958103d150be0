"""The zip around a model: its version, its checksum and its limits."""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from allsorts import __version__
from allsorts.core.errors import InputError
from allsorts.model.storage.codec import Encoder, UnknownTypeError, decoded

Stored = TypeVar("Stored")

FORMAT, VERSION = "allsorts model", 1
MOST_BYTES = 1_000_000_000  # unpacked
MOST_MEMBERS = 100_000
_INDEX, _CHECKSUM = "model.json", "checksum.txt"
_WAY_OUT = "Give the model.allsorts that `allsorts cluster` wrote, or cluster again."


def packed(fitted: Any) -> bytes:
    """The file for a fitted dataclass. The same contents always give the same bytes."""
    encoder = Encoder()
    encoder.encode(fitted)
    index = {"format": FORMAT, "version": VERSION, "written_by": __version__}
    index |= {"n_arrays": len(encoder.arrays), "records": encoder.records}
    members = {_INDEX: json.dumps(index, allow_nan=False).encode()}
    for place, array in enumerate(encoder.arrays):
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        members[_array_name(place)] = buffer.getvalue()
    members[_CHECKSUM] = checksum(members)
    _check_size("The model", [len(data) for data in members.values()], "Use fewer fields.")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def unpacked(path: str | os.PathLike[str], cls: type[Stored]) -> Stored:
    """The dataclass in a file, or an error that says what is wrong with the file."""
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {_WAY_OUT}") from None
    try:
        with file:
            fitted = _contents(_members(file, str(path)), str(path))
    except InputError:
        raise
    except UnknownTypeError as error:
        raise InputError(
            f"{path} needs {str(error)!r}, which this installation lacks. Upgrade allsorts or, if "
            "it is a kind of your own, register it first."
        ) from None
    except Exception as error:  # zip, JSON and array readers each have many ways to fail
        raise damaged(path, error) from error
    if not isinstance(fitted, cls):
        raise _foreign(str(path))
    return fitted


def checksum(members: Mapping[str, bytes]) -> bytes:
    """The SHA-256 of the other members' own SHA-256 digests, taken in order of name."""
    digests = (
        hashlib.sha256(members[name]).digest() for name in sorted(members.keys() - {_CHECKSUM})
    )
    return hashlib.sha256(b"".join(digests)).hexdigest().encode()


def damaged(path: object, why: object) -> InputError:
    """The error for a file that is a model no longer."""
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


def _contents(members: Mapping[str, bytes], path: str) -> Any:
    index = json.loads(members[_INDEX])
    if not isinstance(index, dict) or index.get("format") != FORMAT:
        raise _foreign(path)
    if index["version"] > VERSION:
        raise InputError(
            f"{path} is a model of version {index['version']}, newer than the version {VERSION} "
            "that this release reads. Upgrade allsorts."
        )
    if members.get(_CHECKSUM) != checksum(members):
        raise damaged(path, "its checksum does not match")
    arrays = [
        np.lib.format.read_array(io.BytesIO(members[_array_name(place)]), allow_pickle=False)
        for place in range(index["n_arrays"])
    ]
    return decoded(index["records"], arrays)


def _check_size(what: str, sizes: list[int], way_out: str) -> None:
    if sum(sizes) > MOST_BYTES or len(sizes) > MOST_MEMBERS:
        raise InputError(
            f"{what} unpacks to {sum(sizes) / 1e6:,.0f} MB in {len(sizes):,} pieces; the limit is "
            f"{MOST_BYTES / 1e6:,.0f} MB in {MOST_MEMBERS:,}. {way_out}"
        )


def _array_name(place: int) -> str:
    return f"arrays/{place}.npy"

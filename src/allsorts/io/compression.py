"""Compressed files."""

import io
import sys
from importlib import import_module
from pathlib import PurePath, PurePosixPath

from allsorts.core.errors import InputError
from allsorts.core.names import name_key
from allsorts.io import limits
from allsorts.io.suffixes import TABLES, is_clutter

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": _ZSTD}


def unpacked(data: bytes, name: PurePath, origin: str, wanted: str | None) -> tuple[bytes, str]:
    """The table in a compressed file, and its own suffix. ``wanted`` chooses within a zip file."""
    import zipfile

    try:
        if name.suffix.lower() == ".zip":
            archive = zipfile.ZipFile(io.BytesIO(data))
            inner = _member(archive.namelist(), origin, wanted)
            limits.check_unpacked(archive.getinfo(inner).file_size, origin)
            file = archive.open(inner)
        else:
            module = import_module(_MODULES[name.suffix.lower()])
            inner, file = name.stem, module.open(io.BytesIO(data))
        with file:
            data = file.read(limits.UNPACKED_BYTES + 1)
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own
        raise InputError(
            f"{origin} cannot be unpacked: {error}. Copy it again, or save it without a password."
        ) from error
    limits.check_unpacked(len(data), origin)
    return data, PurePath(inner).suffix.lower()


def _member(names: list[str], origin: str, wanted: str | None) -> str:
    files = [n for n in names if not n.endswith("/") and not is_clutter(PurePosixPath(n))]
    files = [name for name in files if PurePosixPath(name).suffix.lower() in TABLES] or files
    for name in files if wanted else ():
        path = PurePosixPath(name)
        if name_key(str(wanted)) in map(name_key, (name, path.name, path.stem)):
            return name
    if len(files) != 1:
        found = ", ".join(map(repr, files[:5])) or "no table"
        raise InputError(f"{origin} holds {found}. Unpack it, or choose one file with --sheet.")
    return files[0]

"""Folders: of tables, of pictures or of texts."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.names import find_name
from allsorts.core.sheet import PICTURE_SUFFIXES, SUBFOLDER, Sheet
from allsorts.core.spec import Spec
from allsorts.io.decoding import to_utf8
from allsorts.io.pieces import bytes_of
from allsorts.io.suffixes import DELIMITED, PARQUET, TEXTS, is_clutter, unpacked_name


def open_folder(sheet: Sheet, spec: Spec) -> tuple[Sheet, list[Path]]:
    """A folder's tables, unread, or else a sheet with a row for each of its pictures or texts."""
    folder = sheet.file
    if (folder / "_delta_log").is_dir():
        return sheet, _delta_files(folder, sheet.origin)
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not is_clutter(name)]
    public = [name for name in names if not any(part[0] == "_" for part in name.parts)]
    tables = [n for n in public if unpacked_name(n).suffix.lower() in (*DELIMITED, *PARQUET)]
    pictures = [name for name in names if name.suffix.lower() in PICTURE_SUFFIXES]
    texts = [name for name in names if name.suffix.lower() in TEXTS]
    used = max(pictures, tables, texts, key=len)
    if not used:
        raise InputError(
            f"{sheet.origin} holds no tables, pictures or texts. Name the files to read."
        )
    if n_skipped := len(public if used is tables else names) - len(used):
        skipped = f"{sheet.origin}: skipped {count_of(n_skipped, 'file')} of another type."
        sheet = replace(sheet, notes=(skipped,))
    if used is tables:
        return sheet, _in_order([folder / name for name in tables])
    if used is pictures:
        # From the folder's parent, since a full path on a network share would pass for an address.
        kind, cells = "image", [Path(folder.name, name).as_posix() for name in pictures]
    else:
        files = (replace(sheet, origin=str(folder / name), path=folder / name) for name in texts)
        decoded = (to_utf8(bytes_of(f), f.origin, spec.encoding)[0].decode() for f in files)
        kind, cells = "text", list(decoded)
    key = "file name" if sheet.name == "file" else "file"
    columns = {key: [name.as_posix() for name in used]}
    if find_name(SUBFOLDER, spec.outcomes) and any(name.parent.name for name in used):
        columns[SUBFOLDER] = [name.parent.as_posix() if name.parent.name else "" for name in used]
    frame = pl.DataFrame({**columns, sheet.name: cells})
    return replace(sheet, frame=frame, key=key, folder_of=kind), []


def _in_order(files: list[Path]) -> list[Path]:
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), str(file)))


def _delta_files(folder: Path, origin: str) -> list[Path]:
    """The files of a Delta Lake table's latest version. The others hold deleted rows."""
    export = "Export it as Parquet."
    live: dict[str, bool] = {}
    is_renamed = False
    try:
        for action in _delta_actions(folder / "_delta_log"):
            if added := action.get("add"):
                live[added["path"]] = bool(added.get("deletionVector"))
            elif removed := action.get("remove"):
                # A file's new entry, with rows struck out, may come before its old one's removal.
                if live.get(removed["path"]) == bool(removed.get("deletionVector")):
                    del live[removed["path"]]
            elif action.get("metaData"):
                is_renamed = "columnMapping.physicalName" in action["metaData"]["schemaString"]
    except (OSError, ValueError, KeyError, AttributeError, pl.exceptions.PolarsError) as error:
        raise InputError(f"The Delta log of {origin} cannot be read: {error}. {export}") from None
    names = [Path(unquote(name)) for name in live]
    is_elsewhere = any(n.is_absolute() or ".." in n.parts or ":" in n.parts[0] for n in names)
    if any(live.values()) or is_renamed or is_elsewhere:
        raise InputError(
            f"{origin} is a Delta table with deletion vectors, mapped columns or files outside its "
            f"folder. {export}"
        )
    return _in_order([folder / name for name in names])


def _delta_actions(log: Path) -> list[dict[str, Any]]:
    """The last checkpoint's actions, and then those of each later commit."""
    checkpoints = sorted(log.glob("*.checkpoint*.parquet"))
    version = int(checkpoints[-1].name[:20]) if checkpoints else -1
    actions = []
    for part in (part for part in checkpoints if int(part.name[:20]) == version):
        actions += pl.read_parquet(part.read_bytes()).to_dicts()
    if any(action.get("sidecar") for action in actions):
        raise ValueError("its checkpoint has sidecars")
    for commit in sorted(log.glob("[0-9]" * 20 + ".json")):
        if int(commit.stem) > version + 1:
            raise ValueError(f"version {version + 1} is missing")
        if int(commit.stem) > version:
            version += 1
            actions += map(json.loads, filter(None, commit.read_bytes().splitlines()))
    return actions

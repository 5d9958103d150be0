"""Writing files: all of them whole or none at all, and never over an input."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

from allsorts.core.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
Contents: TypeAlias = bytes | Callable[[IO[bytes]], object]

_PART = re.compile(r"part-\d{12}\.csv")
_CLUTTER = re.compile(r"\.DS_Store|\._.*|desktop\.ini|Thumbs\.db")  # left by a look at a folder


def write_whole(
    files: Mapping[Any, Contents | Path | None], inputs: Iterable[FilePath] = ()
) -> None:
    """Write all of the files, or leave whatever was there before.

    Each is written beside its place, and none is moved in until all are on the disk. In place of
    contents, a `Path` is a finished draft folder to move in, and None removes a file.
    """
    check_targets((n for n, each in files.items() if not isinstance(each, Path)), inputs)
    drafts: dict[Path, Path | None] = {}
    with ExitStack() as tidying:
        for name, contents in files.items():
            target = Path(name).expanduser()
            if contents is None or isinstance(contents, Path):
                drafts[target if contents is None else target.resolve()] = contents
                continue
            with _writing(name):
                if target.exists() and not target.is_file():  # a pipe or device is not replaced
                    with target.open("wb") as stream:
                        _write(stream, contents)
                    continue
                target = target.resolve()
                target.parent.mkdir(parents=True, exist_ok=True)
                drafts[target] = draft = _beside(target)
                tidying.callback(_remove, draft)
                with draft.open("xb") as file:
                    if target.exists():
                        shutil.copymode(target, draft)
                    _write(file, contents)
                    os.fsync(file.fileno())
        _replace_all(drafts)


def _write(file: IO[bytes], contents: Contents) -> None:
    if isinstance(contents, bytes):
        file.write(contents)
    else:
        contents(file)
    file.flush()


def _replace_all(drafts: Mapping[Path, Path | None]) -> None:
    """Move every draft in, or undo the moves: Windows holds on to a file that Excel has open."""
    olds = {target: _beside(target) for target in drafts}
    with ExitStack() as undoing:
        for target, draft in drafts.items():
            with _writing(target):
                is_new = not target.exists()
                undoing.callback(_put_back, target, draft, None if is_new else olds[target])
                if not is_new:
                    _set_aside(target, olds[target], stays=bool(draft and draft.is_file()))
                if draft:
                    draft.replace(target)
        undoing.pop_all()
    for old in olds.values():
        _remove(old)


def _set_aside(target: Path, old: Path, stays: bool) -> None:
    """A file that is to be replaced stays meanwhile, so that a crash never leaves none."""
    if not stays:
        target.replace(old)
        return
    try:
        old.hardlink_to(target)
    except OSError:  # a file system without links
        shutil.copy2(target, old)


def _put_back(target: Path, draft: Path | None, old: Path | None) -> None:
    """Undo as much of one move as was done."""
    if draft and not draft.exists():
        _remove(target)
    if old and old.exists() and not target.exists():
        old.replace(target)
    elif old:
        _remove(old)


def _beside(target: Path) -> Path:
    return target.with_name(f".allsorts-{secrets.token_hex(6)}.tmp")


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def _writing(name: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {name}: {error.strerror or error}. Free some space, close any program "
            "that has it open, or choose another place."
        ) from error


@contextmanager
def folder_of_parts(name: FilePath | None, inputs: Iterable[Any] = ()) -> Iterator[Path | None]:
    """A draft folder, which replaces the named one if all goes well, unless it has done so."""
    if name is None:
        yield None
        return
    target = Path(name).expanduser().resolve()
    check_targets([target / "part.csv"], ())
    paths = (Path(i).expanduser().resolve() for i in inputs if isinstance(i, str | os.PathLike))
    others = (f for f in target.glob("*") if not _PART.fullmatch(f.name))
    if any(p.is_relative_to(target) for p in paths) or any(
        not _CLUTTER.fullmatch(file.name) for file in others
    ):
        raise InputError(f"{name} holds files other than earlier labels. Choose a new folder.")
    draft = _beside(target)
    try:
        with _writing(name):
            draft.mkdir(parents=True)
        yield draft
        if draft.exists():
            write_whole({target: draft})
    finally:
        _remove(draft)


def parts_in(folder: Path) -> list[Path]:
    """The files of labels in a folder of parts."""
    return [file for file in folder.glob("*") if _PART.fullmatch(file.name)]


def check_targets(targets: Iterable[FilePath], inputs: Iterable[FilePath]) -> None:
    """Refuse a place that cannot take a file, or that holds an input under any name."""
    existing = {}
    for name in targets:
        target = Path(name).expanduser()
        if os.path.isdir(target):  # noqa: PTH112 (a Path raises on a name that is too long)
            raise InputError(f"Cannot write {name}: it is a folder. Give the name of a file.")
        if blocker := next(filter(os.path.isfile, target.parents), None):
            raise InputError(f"Cannot write {name}: {blocker} is a file. Choose another folder.")
        if identity := _identity(target):
            existing[identity] = name
    for path in inputs if existing else ():
        if (identity := _identity(path)) in existing:
            raise InputError(
                f"Writing {existing[identity]} would overwrite the input {path}. "
                "Choose another place for the output."
            )


def _identity(path: FilePath) -> tuple[int, int] | Path | None:
    """What all the names of a file share. Some network drives number every file 0."""
    try:
        status = (path := Path(path).expanduser()).stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()

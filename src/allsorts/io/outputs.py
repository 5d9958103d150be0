"""Writing files: whole or not at all, never over an input, and with text that stays text."""

import os
import re
import secrets
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

import polars as pl

from allsorts.core.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
Contents: TypeAlias = bytes | Callable[[IO[bytes]], object]

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"  # noqa: RUF001
_NUMBER = r"^(-|[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?)$"  # or the dash that stands for none
_CONTROL = r"[\p{Cc}--[\t\r\n]]"


def write_whole(files: Mapping[Any, Contents], inputs: Iterable[FilePath] = ()) -> None:
    """Write all of the files, or leave whatever was there before.

    Each is written beside its place, and none is moved in until all are on the disk.
    """
    check_targets(files, inputs)
    moves: dict[Path, Path] = {}
    try:
        for name, contents in files.items():
            target = Path(name).expanduser()
            if target.exists() and not target.is_file():  # a pipe or device must not be replaced
                with target.open("wb") as stream:
                    _write(stream, contents)
                continue
            target = target.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".allsorts-{secrets.token_hex(6)}.tmp")
            with draft.open("xb") as file:
                moves[draft] = target
                if target.exists():
                    shutil.copymode(target, draft)
                _write(file, contents)
                os.fsync(file.fileno())
        _move_all(moves)
    except OSError as error:
        raise InputError(
            f"Cannot write {name}: {error.strerror or error}. Free some space, close any program "
            "that has it open, or choose another place."
        ) from error
    finally:
        for draft in moves:
            draft.unlink(missing_ok=True)


@contextmanager
def folder_of_parts(name: FilePath | None, inputs: Iterable[Any] = ()) -> Iterator[Path | None]:
    """A draft folder, whose CSV files replace those of the named one if all goes well."""
    if name is None:
        yield None
        return
    target = Path(name).expanduser().resolve()
    check_targets([target / "part.csv"], ())
    paths = (Path(i).expanduser().resolve() for i in inputs if isinstance(i, str | os.PathLike))
    is_input = any(path.is_relative_to(target) for path in paths)
    if is_input or not all(re.fullmatch(r"part-\d{12}\.csv", f.name) for f in target.glob("*")):
        raise InputError(f"{name} holds files other than earlier labels. Choose a new folder.")
    drafts = target.with_name(f".allsorts-{secrets.token_hex(6)}.tmp")
    try:
        (draft := drafts / "new").mkdir(parents=True)
        yield draft
        for file in draft.iterdir():
            if file.suffix != ".csv":
                file.unlink()
        _move_all(({target: drafts / "old"} if target.exists() else {}) | {draft: target})
    except OSError as error:
        raise InputError(f"Cannot write {name}: {error.strerror}. Choose another place.") from error
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _write(file: IO[bytes], contents: Contents) -> None:
    if isinstance(contents, bytes):
        file.write(contents)
    else:
        contents(file)
    file.flush()


def _move_all(moves: Mapping[Path, Path]) -> None:
    """Once moving has begun, Ctrl-C waits for it, so that old and new files are not mixed."""
    try:
        for draft, target in moves.items():
            draft.replace(target)
    except KeyboardInterrupt:
        _move_all(
            {
                draft: target
                for draft, target in moves.items()
                if draft.exists() and not target.is_dir()
            }
        )
        raise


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


def _identity(path: FilePath) -> tuple[int, int] | None:
    try:
        status = Path(path).expanduser().stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def as_csv(
    frame: pl.DataFrame,
    decimals: int | None = None,
    headers: Sequence[str] = (),
    separator: str = ",",
    has_header: bool = True,
) -> Callable[[IO[bytes]], None]:
    """A frame as CSV, with nothing in its cells or headers that a spreadsheet would run."""
    top = inert(pl.Series(headers or frame.columns)).to_frame().transpose()
    cells = pl.DataFrame([inert(column) for column in frame.get_columns()])

    def write(file: IO[bytes]) -> None:
        for rows in (top, cells) if has_header else (cells,):
            rows.write_csv(
                file, include_header=False, separator=separator, float_precision=decimals
            )

    return write


def inert(cells: pl.Series) -> pl.Series:
    """Text with an apostrophe before a formula, and without control characters. Numbers stay."""
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return cells
    if isinstance(cells.dtype, pl.Enum) and inert(levels := cells.dtype.categories).equals(levels):
        return cells  # checking each cell would double the time
    text = cells.cast(pl.String)
    if not text.str.contains(f"{_CONTROL}|{_FORMULA}").any():
        return text
    text = text.str.replace_all(_CONTROL, "\N{REPLACEMENT CHARACTER}")
    is_formula = (text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)).fill_null(False)
    return ("'" + text).zip_with(is_formula, text).alias(cells.name) if is_formula.any() else text


def as_pandas(frame: pl.DataFrame) -> Any:
    """A polars frame in pandas, for a caller who gave pandas. It needs no pyarrow."""
    return sys.modules["pandas"].DataFrame({cells.name: pandas_column(cells) for cells in frame})


def pandas_column(cells: pl.Series) -> Any:
    """One column of `as_pandas`."""
    if isinstance(cells.dtype, pl.Enum):
        codes = cells.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        levels = list(cells.dtype.categories)
        return sys.modules["pandas"].Categorical.from_codes(codes, levels, ordered=True)
    return cells.to_list() if cells.dtype.is_nested() else cells.to_numpy()

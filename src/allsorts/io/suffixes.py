"""What a file's name says about it."""

from pathlib import PurePath

DELIMITED = (".csv", ".tsv", ".tab", ".psv")
PARQUET = (".parquet", ".pq")
ARROW = (".arrow", ".feather")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
STATISTICAL = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
TEXTS = (".txt", ".md", ".rst", ".text")
CUTTABLE = (*DELIMITED, *PARQUET, ".txt", ".dat", ".data")
TABLES = (*DELIMITED, *PARQUET, *ARROW, *WORKBOOKS, *JSON, *STATISTICAL, ".arff", ".dat", ".data")

_CLUTTER = ("desktop.ini", "thumbs.db", "__macosx", "_success", "icon\r")
_ABOUT = ("readme", "license", "licence")


def unpacked_name(path: PurePath) -> PurePath:
    """A file's name without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def is_clutter(name: PurePath) -> bool:
    """Whether a file in a folder is hidden, a system's own, or about the others."""
    parts = [part.lower() for part in name.parts]
    if any(part.startswith((".", "~$")) or part in _CLUTTER for part in parts):
        return True
    return len(parts) == 1 and name.stem.lower() in _ABOUT

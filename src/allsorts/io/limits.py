"""How large an input may be. The manual states each limit, and input past one is refused."""

from allsorts.core.errors import InputError

CELL_BYTES = 8_000_000  # of one cell of a text file
UNPACKED_BYTES = 1_000_000_000  # of a compressed file or a workbook, which is held whole
SHEET_CELLS = 30_000_000  # from a sheet's corner to its furthest cell: empty ones take memory too
SPARSE_CELLS = 100_000_000  # of a sparse matrix, which is made dense
NESTING = 32  # levels of records and lists within each other


def check_unpacked(n_bytes: int, origin: str) -> None:
    """Refuse a file that unpacks to more than can be held."""
    if n_bytes > UNPACKED_BYTES:
        raise InputError(
            f"{origin} unpacks to more than {UNPACKED_BYTES:,} bytes. Save its table as plain CSV "
            "or Parquet, which can be read in pieces."
        )


def check_sparse(height: int, width: int, origin: str) -> None:
    """Refuse a sparse matrix that is too large to be made dense."""
    if height * width > SPARSE_CELLS:
        raise InputError(
            f"With its zeros, {origin} has {height:,} by {width:,} cells, and the limit is "
            f"{SPARSE_CELLS:,}. Reduce its columns first, as scikit-learn's TruncatedSVD does."
        )


def too_deep(origin: str) -> InputError:
    """The error for records that are nested too deeply."""
    return InputError(f"The records of {origin} nest more than {NESTING} deep. Flatten them.")

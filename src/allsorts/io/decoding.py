"""Bytes to text."""

import re
from collections.abc import Iterable
from itertools import islice

import chardet

from allsorts.core.errors import InputError

_UNICODE = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"
# Each script, with the run of bytes outside ASCII that its words must show. A few accents fit
# every code page alike, so to offer them all would garble Western files.
_SCRIPTS = {
    1: ("cp1252",),
    2: ("cp949", "cp932", "euc_jis_2004", "gb18030", "big5hkscs"),
    4: ("cp1251", "cp1253", "cp1255", "cp1256", "cp874"),
}
_PUNCTUATION = bytes([0x85, *range(0x91, 0x98), 0xA0])  # Western dots, curly quotes and dashes
_CELL_END = re.compile(rb"[\n\r\t,;]")
_MOST_CLUES = 300
_CLUE_BYTES = 1 << 15
_BLOCK = 1 << 14


def clues_in(data: bytes) -> list[bytes]:
    """The first distinct cells that are not ASCII. Figures among them would drown the letters."""
    clues: dict[bytes, None] = {}
    start = n_blocks = 0
    while start < len(data) and len(clues) < _MOST_CLUES and n_blocks < 8:
        stop = data.find(b"\n", start + _BLOCK) + 1 or len(data)
        if not (block := data[start:stop]).isascii():
            clues |= dict.fromkeys(cell for cell in _CELL_END.split(block) if not cell.isascii())
            n_blocks += 1
        start = stop
    return list(clues)


def is_wide(data: bytes) -> bool:
    """Whether a file starts as if even its plain letters take several bytes, as in UTF-16."""
    return 8 * data[:200].count(0) > len(data[:200]) or data[:2] in (b"\xff\xfe", b"\xfe\xff")


def guess_encoding(head: bytes, clues: Iterable[bytes], origin: str) -> str:
    """The encoding of a file, from its first bytes and the cells that are not ASCII."""
    sample = b" ".join(islice(dict.fromkeys(clues), _MOST_CLUES))[:_CLUE_BYTES] + b" "
    readable = sample.decode(errors="ignore").encode()
    if 4 * _n_high(readable) >= 3 * _n_high(
        sample
    ):  # a letter cut in two does not outvote the rest
        sample = readable
    runs = [run for run in re.findall(rb"[\x80-\xff]+", sample) if run.strip(_PUNCTUATION)]
    longest = max(map(len, runs), default=1)
    offered = [name for run, names in _SCRIPTS.items() if run <= longest for name in names]
    if is_wide(head):
        sample = head[:_CLUE_BYTES]
    guess = chardet.detect(sample, include_encodings=(*_UNICODE, *offered), compat_names=False)
    if guess["encoding"] is None and (is_wide(head) or sample != readable):
        raise InputError(f"{origin} is not text. Save it as UTF-8 CSV, Excel or Parquet.")
    return guess["encoding"] or "utf-8"  # it names none where there are control characters


def _n_high(data: bytes) -> int:
    return len(data.translate(None, bytes(range(128))))


def guess_notes(encoding: str, origin: str) -> tuple[str, ...]:
    """A note if an encoding was more of a guess than a finding."""
    if encoding in _UNICODE:
        return ()
    return (f"{origin} was read as {encoding}. If letters look wrong, give --encoding.",)


def check_encoding(encoding: str) -> None:
    """Refuse a name that is not a text encoding's."""
    try:
        "a".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r}. Give one such as utf-8, cp1252 or cp949."
        ) from None


def to_utf8(data: bytes, origin: str, encoding: str | None = None) -> tuple[bytes, tuple[str, ...]]:
    """Text in UTF-8 with Unix line ends, and notes on a guessed encoding and on lost letters."""
    notes: tuple[str, ...] = ()
    is_ascii = data.isascii()
    if encoding is None:
        encoding = guess_encoding(data, [] if is_ascii else clues_in(data), origin)
        notes = guess_notes(encoding, origin)
    if encoding != "ascii" or not is_ascii:
        encoding = "utf-8" if encoding == "ascii" else encoding
        try:
            text = data.decode(encoding)
        except UnicodeError:
            text = data.decode(encoding, errors="replace")
            notes += (f"{origin} has letters that are not valid {encoding}. They show as \ufffd.",)
        data = text.lstrip("\ufeff").encode(errors="replace")
    if b"\0" in data:  # the padding of fixed-width exports
        data = data.replace(b"\0", b"")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removesuffix(b"\x1a"), notes  # the end of a file, to DOS

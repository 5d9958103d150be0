"""Bytes to text."""

import io
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from itertools import islice

import chardet

from allsorts.core.errors import InputError

_BOMS = BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE
_UNICODE = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"
_EAST_ASIAN = "cp949", "cp932", "euc_jis_2004", "gb18030", "big5hkscs"
# A few accents fit every Latin code page alike, so only the commonest is offered.
_WINDOWS = "cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp874"
# Without Western words beside it, a lone "café" or "£" passes for Cyrillic or Thai.
_PLAIN_WORDS = b"and the other words, et les autres mots, und die anderen "
# A digit or a bar ends a word, unless it may be the second byte of an East Asian letter.
_WORD = re.compile(rb"(?:[\x80-\xff]+[\d|]?|[^\0\s!-?|])+")
_MOST_WORDS = 30  # more add little


def telling_words(data: bytes) -> list[bytes]:
    """The first distinct words that are not ASCII. A table's figures would drown them."""
    file = io.BytesIO(data)
    blocks = iter(lambda: file.read(1 << 14) + file.readline(), b"")
    words = _WORD.findall(b"".join(islice((block for block in blocks if not block.isascii()), 4)))
    words = list(dict.fromkeys(word for word in words if not word.isascii()))[:_MOST_WORDS]
    # One damaged letter must not make a file in UTF-8 pass for another encoding.
    sound = [word for word in words if word.decode(errors="ignore").encode() == word]
    return sound if 2 * len(sound) > len(words) else words


def guess_encoding(data: bytes, origin: str) -> tuple[str, tuple[str, ...]]:
    """The encoding of some bytes, and a note unless it is Unicode."""
    head = data[:200]
    # A byte order mark speaks for itself, and so do the zeros of UTF-16 or of a binary file.
    is_evident = head.startswith(_BOMS) or 8 * head.count(0) > len(head)
    encoding = chardet.detect(
        head if is_evident else b" ".join([*telling_words(data), _PLAIN_WORDS]),
        include_encodings=(*_UNICODE, *_EAST_ASIAN, *_WINDOWS),
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"{origin} is not text in a known encoding. Give --encoding, or save it as UTF-8 CSV, "
            "Excel or Parquet."
        )
    note = f"{origin} was read as {encoding}. If letters look wrong, give --encoding."
    return encoding, () if encoding in _UNICODE else (note,)


def check_encoding(encoding: str) -> None:
    """Refuse a name that is not a text encoding's."""
    try:
        "a".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r}. Give one such as utf-8, cp1252 or cp949."
        ) from None


def to_utf8(data: bytes, origin: str, encoding: str | None = None) -> tuple[bytes, tuple[str, ...]]:
    """Text in UTF-8 with Unix line ends, and a note if its encoding was a guess."""
    encoding, notes = (encoding, ()) if encoding else guess_encoding(data, origin)
    if encoding != "ascii" or not data.isascii():  # which is UTF-8 already
        try:
            text = data.decode(encoding)
            if encoding != "utf-8" or text.startswith("\ufeff"):
                data = text.lstrip("\ufeff").encode()
        except (UnicodeDecodeError, UnicodeEncodeError) as error:
            near = error.object[max(error.start - 20, 0) : error.end]
            raise InputError(
                f"{origin} is not text in {encoding}, at the end of {ascii(near).lstrip('b')}. "
                "Mend that letter, give the right --encoding, or save it as UTF-8."
            ) from None
    if b"\0" in data:  # the padding of fixed-width exports
        data = data.replace(b"\0", b"")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removesuffix(b"\x1a"), notes  # the end of a file, to DOS

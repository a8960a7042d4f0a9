"""Bytes into lines of text."""

import io
import re

import chardet

# What Excel and LibreOffice write in Brazil, "CSV (MS-DOS)" and "CSV (Macintosh)" included.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp850", "mac_roman"]
# Á Ã Ç É á ã ç é ê í ó õ ú
_UTF8_ACCENT = re.compile(b"\xc3[\x81\x83\x87\x89\xa1\xa3\xa7\xa9\xaa\xad\xb3\xb5\xba]")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_CONTROLS = bytes([*range(9), *range(14, 32)])
_SAMPLE = 100_000


def decode_lines(data: bytes) -> tuple[list[str], bool]:
    """The lines with their ends, and whether any bytes were invalid and became U+FFFD."""
    encoding = _encoding_of(data)
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding, newline="").readlines(), False
    except UnicodeDecodeError:
        return io.TextIOWrapper(io.BytesIO(data), encoding, "replace", newline="").readlines(), True


def _encoding_of(data: bytes) -> str:
    # Given UTF-8 with one broken character, chardet and charset-normalizer both garble every accent in the file.
    if _UTF8_ACCENT.search(data) or not (first := _NOT_ASCII.search(data)):
        return "utf-8-sig"
    # chardet reads only the start of what it is given, and takes one stray control character for a binary file.
    start = max(0, first.start() - 200)
    sample = data[start : start + _SAMPLE].translate(None, _CONTROLS)
    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"

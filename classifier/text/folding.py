"""Case- and accent-blind text, with a way back to the original offsets."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# Combining accents, and the invisible characters that pasted text carries inside words.
_DROPPED = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]")
_MAY_CHANGE_LENGTH = re.compile("[^\x00-\xac\xae-\xff]")


class _Table(dict[int, str]):
    """What each code point folds to, worked out on first sight."""

    def __missing__(self, code: int) -> str:
        bare = _DROPPED.sub("", unicodedata.normalize("NFKD", chr(code))).lower()
        # Only ligatures may grow: "ﬁ" is two letters, but "½" stays one sign.
        folded = bare if len(bare) <= 1 or (bare.isascii() and bare.isalpha()) else chr(code)
        if code <= 0xFFFF:
            self[code] = folded
        return folded


_TABLE = _Table()
# Bytes are translated many times faster. The soft hyphen and "µ" do not fold to one Latin-1 character.
_BEYOND_LATIN = re.compile("[^\x00-\xac\xae-\xb4\xb6-\xff]")
_LATIN = bytes(code if _BEYOND_LATIN.match(chr(code)) else ord(_TABLE[code]) for code in range(256))


def fold(text: str) -> str:
    """Return the text in lower case and without accents, whether composed or decomposed."""
    if text.isascii():
        return text.lower()
    if _BEYOND_LATIN.search(text):
        return text.translate(_TABLE)
    return text.encode("latin-1").translate(_LATIN).decode("latin-1")


def origins(text: str) -> Sequence[int]:
    """Return the offset in `text` of each character of `fold(text)`, followed by `len(text)`."""
    if not _MAY_CHANGE_LENGTH.search(text):
        return range(len(text) + 1)
    return [*(offset for offset, char in enumerate(text) for _ in _TABLE[ord(char)]), len(text)]


def original_spans(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return where non-empty spans of `fold(text)` lie in `text`."""
    spans = list(spans)
    offsets = origins(text) if spans else []
    return [(offsets[start], max(offsets[end], offsets[end - 1] + 1)) for start, end in spans]

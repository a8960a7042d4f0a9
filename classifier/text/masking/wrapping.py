"""Undoing line wraps, as PDFs and e-mails have them, without moving any offset."""

import re

from classifier.text.masking.lexicon import Kind
from classifier.text.masking.words import GRAMMAR, describe

_SKIPPED = "\u00ad"  # a soft hyphen, which folding drops
# PDFium puts U+FFFE or U+0002 where a line ended in a hyphen.
_ODD_CHARACTERS = {"\u2010\u2011\u2012\u2212": "-", "\ufffe\x02": _SKIPPED, "\u2028\x0b\x85": "\n", "\t": " "}
_TABLE = {ord(char): plain for chars, plain in _ODD_CHARACTERS.items() for char in chars}
_ODD = re.compile(f"[{''.join(_ODD_CHARACTERS)}]")
_BREAK = r"[ ]{0,3}\r?\n[ >]{0,8}"  # a quoted e-mail begins each line with ">"
_INSIDE_A_WORD = re.compile(
    rf"""(?<=[^\W\d_]{{2}})-{_BREAK}(?=[a-zß-ÿ])(?![\w.-]{{0,40}}@)
       | (?<=[^\W\d_][A-Z])-{_BREAK}(?=[A-Z]{{2}})
       | (?<=\d[./–-]){_BREAK}(?=\d\d) | (?<=\d){_BREAK}(?=[./–-]\d)
       | (?<=\w@){_BREAK} | (?<=\w){_BREAK}(?=@[a-z]+\.) | (?<=[a-z\d][._-]){_BREAK}(?=[a-z\d._-]{{1,40}}@)
       | (?<=[a-z]\.){_BREAK}(?=(?:com\.br|org|gov|net|br)\b)""",
    re.VERBOSE,
)
_SINGLE_BREAK = re.compile(rf"{_BREAK}(?=[\w(])")
_LAST_WORD, _FIRST_WORD = re.compile(r"(?:[^\W\d_]+\.?|\S)$"), re.compile(r"[\w\u00ad]{1,40}|\S")
_FULL_LINE = 50  # characters from which a line is taken to have ended for lack of room


def unwrap(text: str) -> str:
    """Return a text of the same length in which each wrapped sentence is on one line."""
    if _ODD.search(text):
        text = text.translate(_TABLE)
    if "\n" not in text:
        return text
    text = _INSIDE_A_WORD.sub(lambda match: _SKIPPED * len(match[0]), text)
    return _SINGLE_BREAK.sub(_join_if_wrapped, text)


def _join_if_wrapped(match: re.Match[str]) -> str:
    """A break stays between the fields of a form or the items of a list, where it ends a name."""
    line = match.string[max(0, match.start() - _FULL_LINE) : match.start()].rpartition("\n")[2]
    last, first = _LAST_WORD.search(line), _FIRST_WORD.match(match.string, match.end())
    if not (last and first):
        return match[0]
    before, after = describe(last[0]), describe(first[0])
    wrapped = (
        not (after.title or after.upper)
        or before.text in GRAMMAR
        or before.text in (",", "rua", "avenida", "av.", "sr.", "sra.", "dr.", "dra.")
        or (before.text.isalpha() and (len(line) == _FULL_LINE or after.kind not in (Kind.WORD, Kind.OTHER)))
    )
    return " ".rjust(len(match[0]), _SKIPPED) if wrapped else match[0]

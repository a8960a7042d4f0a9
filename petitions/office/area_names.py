"""Recognising an area as spreadsheets spell it."""

import re
from collections.abc import Sequence

from petitions.ml.text import fold
from petitions.office.models import Area
from petitions.tables.headers import loose_key
from petitions.tables.table import LIST_SEPARATOR, PATH_SEPARATOR

_LONGEST_NAME = 100
_LEADING_CODE = re.compile(r"^\s*(?:\d[\d.]*\s*[-–—.:)]?|[A-Z]{3}\s*[-–—:])\s*")
_LAW_OF = re.compile(r"^\W*direitos?\b")


def label_key(label: str) -> str:
    """The same for "Direito de Família" and "FAMILIA"."""
    return loose_key(_LAW_OF.sub("", fold(label))) or label


def can_be_area(label: str) -> bool:
    return len(label) <= _LONGEST_NAME and label.isprintable() and LIST_SEPARATOR not in label


class AreaFinder:
    """Matches whole codes, names and synonyms. There is no fuzzy matching."""

    def __init__(self, new_names: Sequence[str] = ()) -> None:
        areas = [*Area.objects.all(), *(Area(code=name, name=name) for name in new_names)]
        self._codes = {area.code for area in areas}
        self._named: dict[str, set[str]] = {}
        # Each round overrules the one before: an area in use beats a retired one, and a name beats a synonym.
        for group in ([a for a in areas if a.retired], [a for a in areas if not a.retired]):
            for spellings in (lambda a: a.synonyms.splitlines(), lambda a: (a.code, a.name)):
                named: dict[str, set[str]] = {}
                for area in group:
                    for spelling in spellings(area):
                        named.setdefault(label_key(spelling), set()).add(area.code)
                self._named |= named

    def find(self, label: str) -> str | None:
        """The code of the one area that a label names, if there is just one."""
        if label in self._codes:
            return label
        if LIST_SEPARATOR in label:
            codes = {self.find(part) for part in label.split(LIST_SEPARATOR)}
            return codes.pop() if len(codes) == 1 else None
        found = self._named.get(label_key(label)) or self._named.get(label_key(_LEADING_CODE.sub("", label)))
        if not found and PATH_SEPARATOR in label:  # a taxonomy's path, whose deepest known level counts
            return next(filter(None, map(self.find, reversed(label.split(PATH_SEPARATOR)))), None)
        return next(iter(found)) if label and found and len(found) == 1 else None

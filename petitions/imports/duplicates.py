"""Recognising the rows that are already stored, so that importing twice adds nothing."""

import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from petitions.exports import columns as exported
from petitions.exports.rows import public_key
from petitions.imports import rejections
from petitions.imports.columns import filled
from petitions.imports.models import Import
from petitions.imports.rows import BadRow, RowReader, storable
from petitions.records.models import Petition
from petitions.tables import Row, Table
from petitions.tables.dates import parse_date

_IDENTIFYING = ("text", "external_id", "received", "municipality")
_COMPARED = ("external_id", "key", "text", "redacted", "revision", "area", "imported_area", "batch")

type Identifier = str | uuid.UUID  # a row's number or, without one, its key


@dataclass(slots=True)
class Candidate:
    """A parsed row, with what identifies it."""

    row: Row
    fields: dict[str, Any]
    problem: str
    occurrence: int
    aliases: list[Identifier]  # by which earlier imports, with other choices of columns, would have stored it
    exported_id: int | None  # the petition's id, if the file is an export


class _Keys:
    """Identifies a table's rows, which it must be given in order and from the first."""

    def __init__(self, mapping: dict[str, int], month_first: bool | None) -> None:
        self._columns, self._month_first = [mapping.get(name) for name in _IDENTIFYING], bool(month_first)
        self._seen: Counter[uuid.UUID] = Counter()

    def identify(self, row: Row, occurrence: int = 0) -> tuple[Identifier, int]:
        """Equal rows get different keys, by their order: two people may send the same words."""
        text, number, date, municipality = ["" if n is None else row.cells[n] for n in self._columns]
        if (number := filled(number)) or row.problem:
            return storable(number), 0
        received = None
        if (date := filled(date)) and not (received := parse_date(date, month_first=self._month_first)):
            return "", 0
        content = uuid.uuid5(uuid.NAMESPACE_OID, storable(f"{received}\n{filled(municipality)}\n{text}"))
        self._seen[content] += 1
        occurrence = occurrence or self._seen[content]
        return uuid.uuid5(content, str(occurrence)), occurrence


def candidates(batch: Import, table: Table, reader: RowReader, total: int) -> Iterator[Candidate]:
    """`total` is the number of rows in the file, of which the table may have only the first."""
    keys, earlier = _Keys(table.mapping, batch.month_first), _earlier_keys(batch, table, total)
    occurrences = rejections.occurrences(batch, table)
    protocol = exported.positions(table.header).get(exported.PROTOCOL)
    for row in table.rows:
        # Rejected rows are counted too, or correcting one would renumber its equals.
        identifier, occurrence = keys.identify(row, occurrences.get(row.number, 0))
        aliases = [alias for each in earlier if (alias := each.identify(row)[0])]
        try:
            fields, problem = reader.read(row), ""
        except BadRow as error:
            fields, problem = {}, str(error)
        if occurrence and not problem:
            fields.setdefault("key", identifier)
        elif identifier != fields.get("external_id", identifier):  # "7.0", which 1.0.0 stored as it was
            aliases.append(identifier)
        digits = "" if protocol is None else row.cells[protocol].rpartition("-")[2][:18]
        yield Candidate(row, fields, problem, occurrence, aliases, int(digits) if digits.isdecimal() else None)


def first_row_of(table: Table) -> uuid.UUID:
    return uuid.uuid5(uuid.NAMESPACE_OID, ascii(table.rows[0].cells))


def _earlier_keys(batch: Import, table: Table, total: int) -> list[_Keys]:
    """For each other way in which a file with this header, or these rows under another, has been imported."""
    recipes = set()
    imports = Import.objects.exclude(state=Import.State.DRAFT).exclude(pk=batch.pk)
    for each in imports.only("header", "first_row", "total", "mapping", "month_first"):
        same_rows = each.total == total and each.first_row in (None, first_row_of(table))  # 1.0.0 kept none
        if "text" in each.mapping and (each.header == table.header or same_rows):
            moved = each.columns_in(table.header)  # one that is not found may have been renamed in its place
            recipes.add(_key_recipe({name: moved.get(n, n) for name, n in each.mapping.items()}, each.month_first))
    return [
        _Keys(dict(columns), month_first)
        for columns, month_first in recipes - {_key_recipe(table.mapping, batch.month_first)}
        if all(n < len(table.header) for _name, n in columns)
    ]


def _key_recipe(mapping: dict[str, int], month_first: bool | None) -> tuple[tuple[tuple[str, int], ...], bool]:
    return tuple((name, mapping[name]) for name in _IDENTIFYING if name in mapping), bool(month_first)


class Duplicates:
    """Finds stored petitions by number or key. With the same text, 123 matches 000123: spreadsheets drop zeros."""

    def __init__(self) -> None:
        numbered = Petition.objects.filter(external_id__isnull=False)
        self._widths = list(numbered.values_list(Length("external_id"), flat=True).distinct())
        self._known: dict[Any, Petition] = {}
        self._exported: dict[uuid.UUID, Petition] = {}

    def look_up(self, chunk: Sequence[Candidate]) -> None:
        """Fetch what these rows may repeat, in place of what was fetched before."""
        names = [name for row in chunk for name in (*map(row.fields.get, ("external_id", "key")), *row.aliases)]
        numbers = {name for name in names if isinstance(name, str)}
        numbers |= {n.lstrip("0").zfill(width) for n in numbers if n.isdigit() for width in self._widths}
        keys = [name for name in names if isinstance(name, uuid.UUID)]
        ids = {row.exported_id for row in chunk} - {None}
        stored = Petition.objects.filter(Q(external_id__in=numbers) | Q(key__in=keys) | Q(pk__in=ids))
        self._known, self._exported = {}, {}
        for petition in stored.only(*_COMPARED, *(["created"] if ids else [])):
            self.add(petition)
            if petition.pk in ids:
                self._exported[public_key(petition)] = petition

    def add(self, petition: Petition) -> None:
        for name in _lookup_keys(petition.external_id, petition.key, petition.text):
            self._known[name] = petition

    def find(self, candidate: Candidate) -> tuple[Petition | None, str]:
        """The petition that a row repeats, and why the row is rejected, if it is. Nothing is overwritten."""
        if candidate.problem:
            return None, candidate.problem
        fields = candidate.fields
        if original := self._exported.get(fields.get("key")):  # type: ignore[arg-type]
            return original, ""  # its text was masked on the way out
        for alias in candidate.aliases:
            if (earlier := self._known.get(alias)) and _has_text(earlier, fields["text"]):
                return earlier, _other_area(earlier, fields)
        for name in _lookup_keys(fields.get("external_id"), fields.get("key"), fields["text"]):
            if earlier := self._known.get(name):
                if _has_text(earlier, fields["text"]):
                    return earlier, _other_area(earlier, fields)
                return earlier, _(
                    "Another petition already has this number, with a different account. If the numbers start "
                    "again each year, add the year to them, or import without that column."
                )
        return None, ""


def _lookup_keys(number: str | None, key: uuid.UUID | None, text: str) -> list[Any]:
    return [name for name in (number, key, number and (number.lstrip("0"), text)) if name]


def _has_text(petition: Petition, text: str) -> bool:
    if petition.redacted or petition.text == text:
        return True
    return bool(petition.revision) and petition.earlier_texts.filter(text=text).exists()


def _other_area(earlier: Petition, fields: dict[str, Any]) -> str:
    if earlier.redacted or fields.get("imported_area_id") in (None, earlier.area_id, earlier.imported_area_id):
        return ""
    return _("This petition is already here without this area, and was left as it is.")

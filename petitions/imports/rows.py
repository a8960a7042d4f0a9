"""From one row of a table to a petition's fields, or to the reason why it cannot be one."""

import re
import uuid
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from stdnum.br import cpf

from petitions.exports.rows import PROTOCOL
from petitions.imports import dates
from petitions.imports.columns import LABELS
from petitions.imports.models import Import
from petitions.office.area_names import AreaFinder
from petitions.records.filters import VALIDATED_SOURCES
from petitions.records.models import Channel, Identity, Outcome, Petition, Priority, Source
from petitions.records.validators import validate_storable
from petitions.tables import Row, Table
from petitions.tables.headers import loose_key
from petitions.tables.objects import SEVERAL


def _spelled(words: dict[Any, str]) -> dict[str, Any]:
    return {loose_key(word): value for value, spellings in words.items() for word in spellings.split("; ")}


_BLANKS = frozenset({
    "", "-", "--", "—", "–", "n/a", "n/d", "null", "none", "nan", "\\n",
    # A formula's errors, which XLSX and XLS give as empty cells and other formats as text.
    "#n/a", "#n/d", "#div/0!", "#ref!", "#value!", "#valor!", "#name?", "#nome?", "#num!", "#núm!",
})  # fmt: skip
_YES, _NO = "sim; s; x; 1; true; verdadeiro; yes", "não; n; 0; false; falso; no"
_WORDS = {
    "secret": _spelled({
        True: f"{_YES}; sigiloso; sigilosa; sigilo; restrito; reservado; secreto; segredo de justiça",
        False: f"{_NO}; público; pública; sem sigilo; não sigiloso; nenhum",
    }),
    "urgent": _spelled({True: f"{_YES}; urgente", False: f"{_NO}; normal; não urgente"}),
    "identity": _spelled({
        Identity.IDENTIFIED: f"{_NO}; identified; identificado; identificada",
        Identity.WITHHELD: f"{_YES}; withheld; identidade preservada; preservada; sigiloso; sigilosa",
        Identity.ANONYMOUS: "anonymous; anônimo; anônima",
    }),
}  # fmt: skip
_CHANNELS = _spelled({
    Channel.IN_PERSON: "in person; presencial; pessoalmente; pessoal; balcão",
    Channel.PHONE: "phone; telefone; telefônico; ligação",
    Channel.EMAIL: "e-mail; correio eletrônico",
    Channel.WHATSAPP: "whatsapp",
    Channel.LETTER: "letter; carta; correio; correspondência",
    Channel.OMBUDSMAN: "ombudsman; ouvidoria",
    Channel.OFFICIAL_LETTER: "official letter; ofício",
    Channel.OTHER: "other; outro; outros",
})  # fmt: skip
_SHORT_TEXTS = {
    name: Petition._meta.get_field(name).max_length or 0  # type: ignore[union-attr]
    for name in ("external_id", "municipality", "comarca", "name", "cpf", "contact")
}
_ONLY_IN_EXPORTS = ("key", "source", "outcome", "secondary_areas", "clerk_area", "priorities", "unsafe_to_contact")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class BadRow(Exception):
    """The message says what to correct."""


class RowReader:
    """Reads a table's rows, in order and from the first, as an import's choices say."""

    def __init__(self, table: Table, choices: Import, new_areas: Sequence[str] = ()) -> None:
        self._table, self._choices = table, choices
        self._find_area = cache(AreaFinder(new_areas).find)
        self._date = cache(lambda cell: dates.parse_date(cell, month_first=bool(choices.month_first)))
        self._seen: Counter[uuid.UUID] = Counter()
        exported = _ONLY_IN_EXPORTS if PROTOCOL in table.header else ()
        self._exported = {name: table.header.index(name) for name in exported if name in table.header}
        self._now = timezone.now()
        self._other_channels: set[str] = set()
        self._future_dates = 0

    def column(self, name: str) -> Counter[str]:
        """How often each value appears in a column, blanks aside."""
        if (position := self._table.mapping.get(name)) is None:
            return Counter()
        cells = (row.cells[position].strip() for row in self._table.rows if not row.problem)
        return Counter(cell for cell in cells if cell.lower() not in _BLANKS)

    def labels(self) -> list[tuple[str, int, str | None]]:
        """Each label, its number of rows, and the area that it names by itself."""
        return [(label, count, self._find_area(label)) for label, count in self.column("area").most_common()]

    def notes(self) -> list[str]:
        """What was accepted so far, but deserves a look."""
        notes = []
        if self._other_channels:
            names = ", ".join(sorted(self._other_channels)[:10])
            notes.append(_("These channels were recorded as “Other”: %(names)s.") % {"names": names})
        if self._future_dates:
            notes.append(_("Rows with a date in the future: %(count)s.") % {"count": self._future_dates})
        return notes

    def read(self, row: Row) -> dict[str, Any]:
        if row.problem:
            raise BadRow(row.problem)
        cells = self._table.values(row)
        fields: dict[str, Any] = {"text": _account(cells.pop("text")), "channel": Channel.OTHER}
        filled = {name: cell for name, raw in cells.items() if (cell := raw.strip()).lower() not in _BLANKS}
        if "received" in filled:
            fields["received"] = self._received(filled.pop("received"))
        # Before anything else can reject the row, or correcting it would renumber its equals.
        if "external_id" not in filled:
            fields["key"] = self._key(fields["text"], fields.get("received"), filled.get("municipality", ""))
        for name, cell in filled.items():
            if name in _SHORT_TEXTS:
                fields[name] = _short_text(name, cell)
            elif name in _WORDS:
                fields[name] = _word(name, cell)
            elif name == "channel":
                fields[name] = self._channel(cell)
            else:
                fields |= {"imported_area_id": self._area(cell), "imported_reviewed": self._choices.reviewed}
        if self._exported:
            self._read_export(fields, {name: row.cells[n] for name, n in self._exported.items()})
        return fields

    def _area(self, label: str) -> str | None:
        if label in self._choices.labels:
            return self._choices.labels[label] or None
        if code := self._find_area(label):
            return code
        if SEVERAL in label:
            raise BadRow(_("The row has several areas, “%(label)s”. Say which is the main one.") % _quoted(label))
        raise BadRow(_("The area “%(label)s” is unknown or ambiguous. Say which area it is.") % _quoted(label))

    def _received(self, cell: str) -> datetime:
        if (moment := self._date(cell)) is None:
            raise BadRow(_("“%(label)s” is not a date. Write it as 31/12/2025.") % _quoted(cell))
        if moment > self._now:
            if self._choices.live:
                raise BadRow(_("The date of receipt cannot be in the future."))
            self._future_dates += 1
        return moment

    def _channel(self, cell: str) -> Channel:
        if (channel := _CHANNELS.get(loose_key(cell))) is None:
            self._other_channels.add(_quoted(cell)["label"])
        return channel or Channel.OTHER

    def _read_export(self, fields: dict[str, Any], cells: dict[str, str]) -> None:
        """What only our own exports say: above all, who stands behind each label."""
        lists = {name: cells.get(name, "").split(SEVERAL) for name in ("priorities", "secondary_areas")}
        try:
            fields["priorities"] = [Priority(each).value for each in lists["priorities"] if each]
            fields["outcome"] = cells.get("outcome", "") and Outcome(cells["outcome"])
            fields |= {"key": uuid.UUID(cells["key"])} if cells.get("key") else {}
        except ValueError as error:
            raise BadRow(_("The row's priorities, outcome or key were changed after it was exported.")) from error
        fields["secondary_areas"] = [
            code for each in lists["secondary_areas"] if each and (code := self._area(each))
        ]
        fields["clerk_area_id"] = self._area(cells["clerk_area"]) if cells.get("clerk_area") else None
        fields["unsafe_to_contact"] = _WORDS["secret"].get(loose_key(cells.get("unsafe_to_contact", "")), False)
        if cells.get("source") == Source.AUTOMATIC:  # no person gave this label, so it must not be learned
            fields |= {"area_id": fields.pop("imported_area_id", None), "source": Source.AUTOMATIC}
        elif cells.get("source") in VALIDATED_SOURCES:
            fields["imported_reviewed"] = True

    def _key(self, text: str, received: datetime | None, municipality: str) -> uuid.UUID:
        """Stands in for a missing number. Equal rows get different keys: two people may send the same words."""
        content = uuid.uuid5(uuid.NAMESPACE_OID, f"{received}\n{storable(municipality)}\n{text}")
        self._seen[content] += 1
        return uuid.uuid5(content, str(self._seen[content]))


def _account(text: str) -> str:
    if not text.strip():
        raise BadRow(_("The account is empty."))
    if "\x00" in text:
        raise BadRow(_("The account has a null character, which cannot be stored."))
    try:
        validate_storable(text)
    except ValidationError as error:
        raise BadRow(error.messages[0]) from error
    return text


def _short_text(name: str, cell: str) -> str:
    if name == "cpf":  # a spreadsheet takes it for a number: it drops the zeros, and may group the thousands
        digits = re.sub(r"[.,\s]", "", cell).zfill(11)
        cell = digits if cell.isdigit() or cpf.is_valid(digits) else cell
    if len(cell) > _SHORT_TEXTS[name] or _UNSTORABLE.search(cell):
        message = _("%(column)s must be plain text of up to %(limit)s characters.")
        raise BadRow(message % {"column": LABELS[name], "limit": _SHORT_TEXTS[name]})
    if name == "external_id" and _ROUNDED.fullmatch(cell):
        message = _("A spreadsheet has rounded the number to %(label)s. Export that column as text.")
        raise BadRow(message % _quoted(cell))
    return cell


def _word(name: str, cell: str) -> Any:
    if (value := _WORDS[name].get(loose_key(cell))) is None:
        message = _("%(column)s: “%(label)s” was not understood. Write “sim” or “não”.")
        raise BadRow(message % {"column": LABELS[name], **_quoted(cell)})
    return value


def _quoted(cell: str) -> dict[str, str]:
    return {"label": storable(cell[:100])}


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)

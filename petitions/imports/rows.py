"""From one row of a table to a petition's fields, or to the reason why it cannot be one."""

import re
import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from stdnum.br import cpf

from petitions.exports import columns as exported
from petitions.imports.columns import LABELS, filled
from petitions.imports.models import Import
from petitions.lib.booleans import parse_boolean
from petitions.office.area_names import AreaFinder
from petitions.records.filters import VALIDATED_SOURCES
from petitions.records.models import Channel, Identity, Outcome, Petition, Priority, Source
from petitions.records.validators import validate_storable
from petitions.tables import Row, Table
from petitions.tables.dates import parse_date
from petitions.tables.headers import loose_key
from petitions.tables.table import LIST_SEPARATOR

FIRST_YEAR = 1950  # an earlier date is a typing error, or a system's placeholder for "none"
OLDEST_LIVE_YEARS = 5


def _by_spelling(words: dict[Any, str]) -> dict[str, Any]:
    return {loose_key(word): value for value, spellings in words.items() for word in spellings.split("; ")}


_WORDS = {
    "secret": _by_spelling({
        True: "sigiloso; sigilosa; sigilo; restrito; reservado; secreto; segredo de justiça",
        False: "público; pública; sem sigilo; não sigiloso; nenhum",
    }),
    "urgent": _by_spelling({True: "urgente", False: "normal; não urgente"}),
    "identity": _by_spelling({
        False: "identified; identificado; identificada",
        True: "withheld; identidade preservada; preservada; sigiloso; sigilosa",
        Identity.ANONYMOUS: "anonymous; anônimo; anônima",
    }),
}  # fmt: skip
_WORDS["anonymous"] = _WORDS["identity"]
_CHANNELS = _by_spelling({
    Channel.IN_PERSON: "in person; presencial; pessoalmente; pessoal; balcão",
    Channel.PHONE: "phone; telefone; telefônico; ligação",
    Channel.EMAIL: "e-mail; email; correio eletrônico",
    Channel.WEB: "web; web form; formulário; formulário na internet; site; internet",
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
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class BadRow(Exception):
    """The message says what to correct."""


class RowReader:
    """Reads a table's rows as an import's choices say."""

    def __init__(self, table: Table, choices: Import, new_areas: Sequence[str] = ()) -> None:
        self._table, self._choices = table, choices
        self._find_area = cache(AreaFinder(new_areas).find)
        self._parse_received = lru_cache(1000)(self._received)  # neighbouring rows share their day
        self._exported = exported.positions(table.header)
        self._now = timezone.now()
        self._other_channels: set[str] = set()
        self._undated = 0

    def notes(self) -> list[str]:
        """What was accepted so far, but deserves a look."""
        notes = []
        if self._other_channels:
            names = ", ".join(sorted(self._other_channels)[:10])
            notes.append(_("These channels were recorded as “Other”: %(names)s.") % {"names": names})
        if "received" not in self._table.mapping:
            notes.append(_("No column gives the date of receipt, so the rows get the date of the import."))
        elif count := self._undated:
            notes.append(_("Rows with no date, which get that of the import: %(count)s.") % {"count": count})
        return notes

    def read(self, row: Row) -> dict[str, Any]:
        if row.problem:
            raise BadRow(row.problem)
        cells = self._table.values(row)
        fields: dict[str, Any] = {"text": _account(cells.pop("text")), "channel": Channel.OTHER}
        flags = {}
        for name, raw in cells.items():
            if not (cell := filled(raw)):
                continue
            if name in _SHORT_TEXTS:
                fields[name] = _short_text(name, cell)
            elif name == "received":
                fields[name] = self._parse_received(cell)
            elif name in _WORDS:
                flags[name] = _word(name, cell)
            elif name == "channel":
                fields[name] = self._channel(cell)
            else:
                fields |= {"imported_area_id": self._area(cell), "imported_reviewed": self._choices.reviewed}
        if flags:
            identity = flags.pop("identity", False)
            if flags.pop("anonymous", False) or identity == Identity.ANONYMOUS:
                flags["identity"] = Identity.ANONYMOUS
            elif identity:
                flags["identity"] = Identity.WITHHELD
            fields |= flags
        if self._exported:
            self._read_export(fields, {name: row.cells[n] for name, n in self._exported.items()})
        self._undated += "received" not in fields
        return fields

    def _area(self, label: str) -> str | None:
        if label in self._choices.labels:
            return self._choices.labels[label] or None
        if code := self._find_area(label):
            return code
        if LIST_SEPARATOR in label:
            raise BadRow(_("The row has several areas, “%(label)s”. Say which is the main one.") % _quoted(label))
        raise BadRow(_("The area “%(label)s” is unknown or ambiguous. Say which area it is.") % _quoted(label))

    def _received(self, cell: str) -> datetime:
        if (moment := parse_date(cell, month_first=bool(self._choices.month_first))) is None:
            raise BadRow(_("“%(label)s” is not a date. Write it as 31/12/2025.") % _quoted(cell))
        if moment > self._now:
            raise BadRow(_("The date of receipt, “%(label)s”, is in the future.") % _quoted(cell))
        if moment.year < FIRST_YEAR:
            raise BadRow(_("The date of receipt, “%(label)s”, is too old. Check the year.") % _quoted(cell))
        if self._choices.live and moment < self._now - timedelta(days=365.25 * OLDEST_LIVE_YEARS):
            message = _("“%(label)s” is over %(years)s years ago. Check the year, or import the row as history.")
            raise BadRow(message % {"years": OLDEST_LIVE_YEARS, **_quoted(cell)})
        return moment

    def _channel(self, cell: str) -> Channel:
        if (channel := _CHANNELS.get(loose_key(cell))) is None:
            self._other_channels.add(_quoted(cell)["label"])
        return channel or Channel.OTHER

    def _read_export(self, fields: dict[str, Any], cells: dict[str, str]) -> None:
        """What only our own exports say: above all, the source of each label."""
        try:
            fields["priorities"] = [
                exported.code_of(Priority, each) for each in exported.items(cells.get("priorities", ""))
            ]
            fields["outcome"] = exported.code_of(Outcome, cells.get("outcome", ""))
            source = exported.code_of(Source, cells.get("source", ""))
            fields |= {"key": uuid.UUID(cells["key"])} if cells.get("key") else {}
        except ValueError as error:
            raise BadRow(_("The row's priorities, outcome or key were changed after it was exported.")) from error
        secondary = map(self._area, exported.items(cells.get("secondary_areas", "")))
        fields["secondary_areas"] = list(filter(None, secondary))
        fields["clerk_area_id"] = self._area(cells["clerk_area"]) if cells.get("clerk_area") else None
        fields["covered"] = exported.items(storable(cells.get("covered", "")))
        fields["unsafe_to_contact"] = bool(parse_boolean(cells.get("unsafe_to_contact", "")))
        if parse_boolean(cells.get("secret_until_screened", "")):  # it is screened again here
            fields.pop("secret", None)
        if source == Source.AUTOMATIC:  # no person gave this label, so it must not be learned
            fields |= {"area_id": fields.pop("imported_area_id", None), "source": Source.AUTOMATIC}
        elif source in VALIDATED_SOURCES:
            fields["imported_reviewed"] = True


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
    if cell.endswith(".0") and cell[:-2].isdigit():  # pandas writes whole numbers so, in a column with a gap
        cell = cell[:-2]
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
    if (value := _WORDS[name].get(loose_key(cell), parse_boolean(cell))) is None:
        message = _("%(column)s: “%(label)s” was not understood. Write “sim” or “não”.")
        raise BadRow(message % {"column": LABELS[name], **_quoted(cell)})
    return value


def _quoted(cell: str) -> dict[str, str]:
    return {"label": storable(cell[:100])}


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)

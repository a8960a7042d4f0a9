"""Any list of petitions as a file, made while it is being sent."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

from django.db.models import Max
from django.db.models.functions import Length
from django.utils.translation import gettext_lazy as _

from petitions.exports import columns
from petitions.exports.additions import NAME, Additions
from petitions.exports.rows import FIELDS, Serializer
from petitions.lib import bulk
from petitions.lib.booleans import format_boolean
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import User
from petitions.records.models import Petition, PetitionQuerySet
from petitions.tables import escaping, writing
from petitions.tables.table import LIST_SEPARATOR

EXPORTED = audit.action("export.made", _("Exported petitions"))
IN_EXPORT = audit.action("read.exported", _("Took it in an export"))

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl; charset=utf-8",
}
CHUNK = 1000


def export(actor: Actor, petitions: PetitionQuerySet, format: str, *, masked: bool = False) -> Iterator[bytes]:
    """Those of the petitions that the actor may read, oldest record first."""
    petitions = petitions.visible_to(actor)
    # Only the ids are held, so no cursor stays open while a slow client reads.
    ids = array("q", petitions.order_by("pk").values_list("pk", flat=True).iterator(chunk_size=20_000))
    audit.record(actor, EXPORTED, count=len(ids), format=format, masked=masked)
    additions = Additions(petitions)
    records = _records(actor, ids, masked, additions)
    if format == "jsonl":
        return writing.write_jsonl(records)
    longest = petitions.aggregate(longest=Max(Length("text"), default=0))["longest"]
    header = list(columns.TITLES)
    if isinstance(actor, User):  # staff read it, whereas the command's file is for programs
        header, records = list(columns.TITLES.values()), columns.in_words(records)
    header[-1:-1] = additions.header(in_words=isinstance(actor, User))
    header += map(escaping.CONTINUATIONS[header[-1]].format, range(2, longest // escaping.SMALLEST_CELL + 2))
    write = writing.write_csv if format == "csv" else writing.write_xlsx
    return write(header, (_cells(record, len(header), additions.cells) for record in records))


def _records(actor: Actor, ids: Sequence[int], masked: bool, additions: Additions) -> Iterator[dict[str, Any]]:
    serializer = Serializer(actor, masked=masked)
    readable = Petition.objects.visible_to(actor).order_by("pk").values(*FIELDS)
    for chunk_ids in batched(ids, CHUNK, strict=False):
        rows = {row["id"]: row for row in readable.filter(pk__in=chunk_ids)}
        if isinstance(actor, User):  # for the operator, the single entry above is enough
            audit.record_each(actor, IN_EXPORT, rows, masked=masked)
        records = (serializer.serialize(bulk.instance(Petition, row)) for row in rows.values())
        if additions.cells:
            added = additions.texts(rows, serializer)
            records = (record | {NAME: added.get(pk, "")} for pk, record in zip(rows, records, strict=True))
        yield from records


def _cells(record: dict[str, Any], width: int, for_additions: int) -> list[str]:
    added = _padded(escaping.split(record.pop(NAME)), for_additions) if for_additions else []
    *values, text = record.values()
    cells = [value if type(value) is str else _cell(value) for value in values]
    return _padded(cells + added + escaping.split(text), width)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _cell(value: bool | int | list[str] | None) -> str:
    if isinstance(value, bool):
        return format_boolean(value)
    if isinstance(value, int):
        return str(value)
    return LIST_SEPARATOR.join(value) if value else ""

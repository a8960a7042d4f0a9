"""Any list of petitions as a file, made while it is being sent."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

from django.db.models import Max
from django.db.models.functions import Length
from django.utils.translation import gettext_lazy as _

from petitions.exports import columns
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
    records = _records(actor, ids, masked)
    if format == "jsonl":
        return writing.write_jsonl(records)
    longest = petitions.aggregate(longest=Max(Length("text"), default=0))["longest"]
    header = list(columns.TITLES)
    if isinstance(actor, User):  # staff read it, whereas the command's file is for programs
        header, records = list(columns.TITLES.values()), columns.in_words(records)
    header += map(escaping.CONTINUATIONS[header[-1]].format, range(2, longest // escaping.SMALLEST_CELL + 2))
    write = writing.write_csv if format == "csv" else writing.write_xlsx
    return write(header, (_cells(record, len(header)) for record in records))


def _records(actor: Actor, ids: Sequence[int], masked: bool) -> Iterator[dict[str, Any]]:
    serializer = Serializer(actor, masked=masked)
    readable = Petition.objects.visible_to(actor).order_by("pk").values(*FIELDS)
    for chunk_ids in batched(ids, CHUNK, strict=False):
        chunk = [bulk.instance(Petition, row) for row in readable.filter(pk__in=chunk_ids)]
        if isinstance(actor, User):  # for the operator, the single entry above is enough
            audit.record_each(actor, IN_EXPORT, (petition.pk for petition in chunk), masked=masked)
        yield from map(serializer.serialize, chunk)


def _cells(record: dict[str, Any], width: int) -> list[str]:
    *values, text = record.values()
    cells = [value if type(value) is str else _cell(value) for value in values] + escaping.split(text)
    return cells + [""] * (width - len(cells))


def _cell(value: bool | list[str] | None) -> str:
    if isinstance(value, bool):
        return format_boolean(value)
    return LIST_SEPARATOR.join(value) if value else ""

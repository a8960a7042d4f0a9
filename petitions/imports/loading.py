"""Storing a table's rows. Each chunk commits with the count of rows read, so a load can stop anywhere."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from petitions.imports import dates
from petitions.imports.models import Import, RejectedRow
from petitions.imports.repeats import Repeats, difference
from petitions.imports.rows import BadRow, RowReader, storable
from petitions.imports.uploads import discard_upload
from petitions.intake.registration import Entry, Registrar, store
from petitions.lib import bulk
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.actors import OPERATOR
from petitions.office.area_names import can_be_area, label_key
from petitions.office.models import Area
from petitions.privacy import secrecy
from petitions.records.models import Petition, State
from petitions.records.models.petition import draw_lot
from petitions.tables import Row, Table

STARTED = audit.action("import.started", gettext_lazy("Started an import"))
FINISHED = audit.action("import.finished", gettext_lazy("Finished an import"))

CHUNK = 2000  # read outside the transaction, which is when SQLite's other writers get their turn
LIVE_CHUNK = 100  # each may send alerts
MOST_NEW_AREAS = 300

_Read = tuple[Row, dict[str, Any] | BadRow]


class DateOrder(Refusal):
    """The dates could be read in two ways."""


def check(batch: Import, table: Table) -> list[str]:
    """Refuse what would go wrong for the whole file, before any of it is stored. Returns the areas to create."""
    table.require("text")
    table.require_rows()
    reader = RowReader(table, batch)
    if batch.month_first is None and (example := dates.only_month_first(reader.column("received"))):
        message = gettext("The date %(date)s seems to have the month first. Say in which order the dates are.")
        raise DateOrder(message % {"date": example})
    if len(new_areas := _areas_to_create(batch, reader)) > MOST_NEW_AREAS:
        message = gettext("That would create more than %(limit)s areas. Check which column holds the area.")
        raise Refusal(message % {"limit": MOST_NEW_AREAS})
    return new_areas


def _areas_to_create(batch: Import, reader: RowReader) -> list[str]:
    """The commonest spelling of each unknown label."""
    names: dict[str, str] = {}
    for label, _, code in reader.labels() if batch.create_areas else ():
        if code is None and label not in batch.labels and can_be_area(label):
            names.setdefault(label_key(label), label)
    return list(names.values())


def begin(batch: Import, table: Table) -> None:
    """Fix the choices, and create the areas that were asked for."""
    batch.new_areas = check(batch, table)
    batch.state, batch.total, batch.mapping = Import.State.LOADING, len(table.rows), table.mapping
    batch.header, batch.notes = list(map(storable, table.header)), list(map(storable, table.notes))
    with transaction.atomic():
        if batch.pk and not Import.objects.filter(pk=batch.pk, state=Import.State.DRAFT).update(state=batch.state):
            raise Conflict(gettext("This import has already been started."))
        batch.save()
        Area.objects.bulk_create([Area(code=name, name=name) for name in batch.new_areas], ignore_conflicts=True)
        audit.record(batch.user or OPERATOR, STARTED, batch=batch.pk, rows=batch.total, new_areas=batch.new_areas)


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Python's collector would otherwise spend a sixth of the time walking rows that are all in use."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


@_collecting_rarely()
def load(batch: Import, table: Table, progress: Callable[[Import], None] = lambda batch: None) -> None:
    """Go on from where the import stopped. Raises `Conflict` if it is undone, or another worker gets ahead."""
    reader, desk, repeats = RowReader(table, batch), Registrar(), Repeats()
    rows = islice(_read(table, reader), batch.position, None)
    while chunk := list(islice(rows, LIVE_CHUNK if batch.live else CHUNK)):
        # Someone may register one of these numbers between our looking and our storing.
        for _ in range(3):
            with suppress(IntegrityError):
                _store(batch, desk, repeats, chunk)
                break
        else:
            raise Refusal(gettext("The database refused the rows after row %(row)s.") % {"row": chunk[0][0].place})
        progress(batch)
    with transaction.atomic():
        _advance(batch, state=Import.State.DONE, notes=batch.notes + reader.notes())
        counts = {"added": batch.added, "repeated": batch.repeated, "rejected": batch.rejected}
        audit.record(batch.user or OPERATOR, FINISHED, batch=batch.pk, **counts)
        discard_upload(batch)


def _read(table: Table, reader: RowReader) -> Iterator[_Read]:
    for row in table.rows:
        try:
            yield row, reader.read(row)
        except BadRow as problem:
            yield row, problem.with_traceback(None)


def _store(batch: Import, desk: Registrar, repeats: Repeats, chunk: list[_Read]) -> None:
    repeats.look_up([fields for _, fields in chunk if isinstance(fields, dict)])
    entries: list[Entry] = []
    rejected: list[RejectedRow] = []
    now = timezone.now()
    state = State.WAITING if batch.live else State.HISTORY
    blank = Petition(state=state, batch=batch.pk, unit_id=batch.unit_id, created=now, updated=now, received=now)
    for row, fields in chunk:
        if isinstance(fields, BadRow):
            problem = str(fields)
        elif earlier := repeats.find(fields):
            problem = difference(earlier, fields)
        else:
            problem, petition = "", bulk.instance(Petition, {**vars(blank), **fields, "lot": draw_lot()})
            entries.append(desk.complete(petition))
            repeats.add(petition)
        if problem:
            cells = list(map(storable, row.cells))
            rejected.append(RejectedRow(batch=batch, place=row.place, problem=problem, cells=cells))
    counts = {
        "added": batch.added + len(entries),
        "rejected": batch.rejected + len(rejected),
        "repeated": batch.repeated + len(chunk) - len(entries) - len(rejected),
    }
    with transaction.atomic():
        stored = store(batch.user or OPERATOR, entries)
        if Area.objects.always_secret() - desk.secret_areas:  # an administrator has changed one meanwhile
            secrecy.flag_by_area(Petition.objects.filter(pk__in=[petition.pk for petition in stored]))
        RejectedRow.objects.bulk_create(rejected)
        _advance(batch, **counts)


def _advance(batch: Import, **fields: Any) -> None:
    counts = {"added": batch.added, "repeated": batch.repeated, "rejected": batch.rejected}
    unchanged = Import.objects.filter(pk=batch.pk, state=Import.State.LOADING, **counts)
    if not unchanged.update(seen=timezone.now(), attempts=0, **fields):
        raise Conflict(gettext("The import was stopped."))
    vars(batch).update(fields)

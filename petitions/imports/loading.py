"""Storing a table's rows. Each chunk commits with the count of rows read, so a load can stop anywhere."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import batched, islice
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from petitions.imports import checks
from petitions.imports.duplicates import Candidate, Duplicates, candidates, first_row_of
from petitions.imports.models import Import, RejectedRow, Removal, SharedPetitions
from petitions.imports.rows import RowReader, storable
from petitions.imports.summary import Summary
from petitions.imports.uploads import discard_upload
from petitions.intake.registration import Entry, Registrar, store
from petitions.lib import bulk, locks
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.actors import OPERATOR
from petitions.office.models import Area
from petitions.records import secrecy
from petitions.records.models import Petition, State
from petitions.records.models.petition import draw_lot
from petitions.tables import Table

STARTED = audit.action("import.started", gettext_lazy("Started an import"))
FINISHED = audit.action("import.finished", gettext_lazy("Finished an import"))

CHUNK = 2000  # read outside the transaction, which is when SQLite's other writers get their turn
LIVE_CHUNK = 100  # each may send alerts


def begin(batch: Import, summary: Summary) -> None:
    """Save the choices, start the import, and create the areas that were asked for."""
    checks.check(batch, summary)
    batch.new_areas = checks.areas_to_create(batch, summary)
    batch.state, batch.total, batch.first_row = Import.State.LOADING, summary.total, first_row_of(summary.table)
    batch.header, batch.notes = list(map(storable, summary.table.header)), list(map(storable, summary.table.notes))
    with transaction.atomic():
        locks.lock_configuration()
        if batch.pk and not Import.objects.filter(pk=batch.pk, state=Import.State.DRAFT).update(state=batch.state):
            raise Conflict(gettext("This import has already been started."))
        batch.save()
        Area.objects.bulk_create([Area(code=name, name=name) for name in batch.new_areas], ignore_conflicts=True)
        audit.record(batch.user or OPERATOR, STARTED, batch=batch.pk, rows=batch.total, new_areas=batch.new_areas)


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """Python's collector would otherwise spend a sixth of the time walking rows that are all in use."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


@_rare_garbage_collection()
def load(batch: Import, table: Table, progress: Callable[[Import], None] = lambda batch: None) -> None:
    """Resume from where the import stopped. Raises `Conflict` if it is undone, or another worker gets ahead."""
    reader, registrar, duplicates = RowReader(table, batch), Registrar(), Duplicates()
    rows = islice(candidates(batch, table, reader, batch.total), batch.position, None)
    for chunk in batched(rows, LIVE_CHUNK if batch.live else CHUNK, strict=False):
        # Between the look-up and the insert, someone may register one of these numbers or undo another import.
        for _ in range(3):
            with suppress(IntegrityError):
                _store(batch, registrar, duplicates, chunk)
                break
        else:
            message = gettext("The database refused the rows after row %(row)s.")
            raise Refusal(message % {"row": chunk[0].row.place})
        progress(batch)
    with transaction.atomic():
        _advance(batch, state=Import.State.DONE, notes=batch.notes + reader.notes())
        audit.record(batch.user or OPERATOR, FINISHED, batch=batch.pk, **batch.counts)
        discard_upload(batch)


def _store(batch: Import, registrar: Registrar, duplicates: Duplicates, chunk: Sequence[Candidate]) -> None:
    duplicates.look_up(chunk)
    entries: list[Entry] = []
    rejected: list[RejectedRow] = []
    shared: list[int] = []
    now = timezone.now()
    state = State.WAITING if batch.live else State.HISTORY
    blank = Petition(state=state, batch=batch.pk, unit_id=batch.unit_id, created=now, updated=now, received=now)
    for each in chunk:
        earlier, problem = duplicates.find(each)
        if problem:
            place, cells = storable(each.row.place), list(map(storable, each.row.cells))
            rejected.append(
                RejectedRow(batch=batch, place=place, problem=problem, cells=cells, occurrence=each.occurrence)
            )
        elif earlier is None:
            petition = bulk.instance(Petition, {**vars(blank), **each.fields, "lot": draw_lot()})
            entries.append(registrar.complete(petition))
            duplicates.add(petition)
        elif earlier.batch not in (None, batch.pk):
            shared.append(earlier.pk)
    counts = {
        "added": batch.added + len(entries),
        "rejected": batch.rejected + len(rejected),
        "repeated": batch.repeated + len(chunk) - len(entries) - len(rejected),
    }
    with transaction.atomic():
        locks.share_configuration()
        if shared:
            if Removal.objects.filter(pk__in=shared).exists():
                raise IntegrityError("A petition that these rows repeat has just been removed.")
            SharedPetitions.objects.create(batch=batch, petition_ids=shared)
        stored = store(batch.user or OPERATOR, entries)
        if Area.objects.always_secret() - registrar.secret_areas:  # an administrator has changed one meanwhile
            secrecy.flag_by_area(Petition.objects.filter(pk__in=[petition.pk for petition in stored]))
        RejectedRow.objects.bulk_create(rejected)
        _advance(batch, **counts)


def _advance(batch: Import, **fields: Any) -> None:
    """Optimistic locking: the update fails if another worker has moved the counts, or an undo the state."""
    unchanged = Import.objects.filter(pk=batch.pk, state=Import.State.LOADING, **batch.counts)
    if not unchanged.update(seen=timezone.now(), attempts=0, **fields):
        raise Conflict(gettext("The import was stopped."))
    vars(batch).update(fields)

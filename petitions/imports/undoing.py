"""Taking an import back. A petition that someone has worked on since stays."""

import time
from contextlib import suppress

from django.db import transaction
from django.db.models import Exists, OuterRef, ProtectedError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.imports.models import UNDOABLE, Import, Removal
from petitions.imports.uploads import discard_upload
from petitions.intake.registration import REGISTERED
from petitions.jobs import heartbeats
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import Area, AuditEntry, Role
from petitions.records.models import Petition
from petitions.records.search.sql import purge
from petitions.suggestions.models import ModelVersion

UNDONE = audit.action("import.undone", _("Undid an import"))

CHUNK = 500
PAUSE = 0.025  # between transactions, in which SQLite's other writers get their turn


@transaction.atomic
def ask_to_undo(actor: Actor, batch: Import) -> None:
    """This also stops an import that is still loading."""
    actor.require(Role.ADMINISTRATOR)
    undoable = Import.objects.filter(pk=batch.pk, state__in=UNDOABLE)
    if undoable.update(state=Import.State.UNDOING, seen=None, attempts=0):
        audit.record(actor, UNDONE, batch=batch.pk)


def undo(batch: Import) -> None:
    by_people = AuditEntry.objects.filter(action__startswith="petition.").exclude(user=None)
    worked_on = Exists(by_people.filter(petition_id=OuterRef("pk")).exclude(action=REGISTERED))
    imported = Petition.objects.filter(batch=batch.pk)
    ids = list(imported.values_list("pk", flat=True))
    for start in range(0, len(ids), CHUNK):
        with transaction.atomic():
            untouched = Petition.objects.filter(~worked_on, pk__in=ids[start : start + CHUNK], revision=0)
            locked = list(untouched.select_for_update().order_by("pk").values_list("pk", flat=True))
            Petition.objects.filter(pk__in=locked).only("pk").delete()
            Removal.objects.bulk_create(Removal(id=pk, updated=timezone.now()) for pk in locked)
            Import.objects.filter(pk=batch.pk).update(seen=timezone.now(), attempts=0)
        heartbeats.advance()
        time.sleep(PAUSE)
    purge()
    _remove_unused_areas(batch.new_areas)
    batch.rejected_rows.all().delete()
    discard_upload(batch)
    Import.objects.filter(pk=batch.pk).update(state=Import.State.UNDONE, kept=imported.count())


def _remove_unused_areas(codes: list[str]) -> None:
    learned = {code for labels in ModelVersion.objects.values_list("labels", flat=True) for code in labels}
    for area in Area.objects.filter(code__in=set(codes) - learned):
        with suppress(ProtectedError):
            area.delete()

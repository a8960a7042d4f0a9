"""Undoing an import. A petition stays if someone has worked on it, or if another import has it too."""

from collections import defaultdict
from contextlib import suppress
from itertools import batched

from django.db import transaction
from django.db.models import Exists, F, OuterRef, ProtectedError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.imports.models import UNDOABLE, Import, Removal, SharedPetitions
from petitions.imports.uploads import discard_upload
from petitions.intake.registration import REGISTERED
from petitions.jobs import heartbeats
from petitions.lib import locks
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import Area, AuditEntry, Role
from petitions.records.models import Petition, PetitionQuerySet
from petitions.records.search.sql import purge
from petitions.review.models import Decision
from petitions.routing.models import Forwarding, Move
from petitions.suggestions.models import ModelVersion

UNDONE = audit.action("import.undone", _("Undid an import"))

CHUNK = 500


@transaction.atomic
def request_undo(actor: Actor, batch: Import) -> None:
    """This also stops an import that is still loading."""
    actor.require(Role.ADMINISTRATOR)
    undoable = Import.objects.filter(pk=batch.pk, state__in=UNDOABLE)
    if undoable.update(state=Import.State.UNDOING, seen=None, attempts=0):
        audit.record(actor, UNDONE, batch=batch.pk)


def undo(batch: Import) -> None:
    imported = Petition.objects.filter(batch=batch.pk)
    ids = list(imported.order_by("pk").values_list("pk", flat=True))
    others = _OtherImports()
    for chunk_ids in batched(ids, CHUNK, strict=False):
        with transaction.atomic():
            locks.lock_configuration()  # which keeps another import from counting these as already stored
            chunk = imported.filter(pk__in=chunk_ids).select_for_update().order_by("pk")
            locked = list(chunk.values_list("pk", flat=True))
            shared = others.hand_over(locked)
            removed = _remove(imported.filter(pk__in=locked))
            Import.objects.filter(pk=batch.pk).update(
                seen=timezone.now(), attempts=0, removed=F("removed") + removed, shared=F("shared") + shared
            )
        heartbeats.advance()
        locks.let_others_write()
    purge()
    _remove_unused_areas(batch.new_areas)
    batch.rejected_rows.all().delete()
    batch.shared_petitions.all().delete()
    discard_upload(batch)
    Import.objects.filter(pk=batch.pk).update(state=Import.State.UNDONE, kept=imported.count())


class _OtherImports:
    """The imports, finished or under way, that counted a petition as already stored."""

    def __init__(self) -> None:
        self._last = 0
        self._imports: dict[int, list[int]] = defaultdict(list)

    def hand_over(self, ids: list[int]) -> int:
        """Give each petition to the first such import, whose own undo will then remove it. Returns how many."""
        for shared in SharedPetitions.objects.filter(pk__gt=self._last).order_by("pk").iterator(chunk_size=10):
            self._last = shared.pk
            for pk in shared.petition_ids:
                self._imports[pk].append(shared.batch_id)
        not_undone = Import.objects.filter(state__in=[Import.State.LOADING, Import.State.DONE])
        handed = 0
        sharing = {other for pk in ids for other in self._imports.get(pk, ())}
        for other in not_undone.filter(pk__in=sharing).order_by("pk").values_list("pk", flat=True):
            taken = {pk for pk in ids if other in self._imports.get(pk, ())}
            ids = [pk for pk in ids if pk not in taken]
            handed += Petition.objects.filter(pk__in=taken).update(batch=other)
        return handed


def _remove(petitions: PetitionQuerySet) -> int:
    """Delete those on which no person has acted, with what automatic forwarding or a reassignment did to them."""
    acts = AuditEntry.objects.filter(petition_id=OuterRef("pk"), action__startswith="petition.")
    # A reassignment's entries look like a prosecutor's forwarding, but have its author and its reason.
    reassigned = Move.objects.filter(
        petition=OuterRef("petition_id"),
        reassignment__user=OuterRef("user"),
        reassignment__reason=OuterRef("note__text"),
    )
    by_people = acts.exclude(user=None).exclude(action=REGISTERED).filter(~Exists(reassigned))
    ids = list(petitions.filter(~Exists(by_people), redacted=False).values_list("pk", flat=True))
    Forwarding.objects.filter(petition__in=ids).delete()
    Decision._base_manager.filter(petition__in=ids).delete()  # its own manager only appends
    Petition.objects.filter(pk__in=ids).only("pk").delete()
    Removal.objects.bulk_create(Removal(id=pk, updated=timezone.now()) for pk in ids)
    return len(ids)


def _remove_unused_areas(codes: list[str]) -> None:
    learned = {code for labels in ModelVersion.objects.values_list("labels", flat=True) for code in labels}
    for area in Area.objects.filter(code__in=set(codes) - learned):
        with suppress(ProtectedError):
            area.delete()

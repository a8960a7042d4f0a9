"""Reading attached files, a turn of a few seconds at a time.

The short worker does it in a thread of its own, through a child process of low priority. So it waits for no
training, which holds the long worker, and no alert waits for it.
"""

from datetime import timedelta
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, Sum
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.documents import extraction
from petitions.documents.result import Turn
from petitions.intake import additions, attachments
from petitions.jobs.queues import SHORT, Poll, enqueue, job
from petitions.lib.compiled import compiled
from petitions.lib.errors import Refusal
from petitions.lib.filetypes import RECORDINGS, Kind
from petitions.lib.isolation import Interrupted, TimedOut
from petitions.office.actors import SYSTEM
from petitions.office.models import User
from petitions.records.models import Attachment, Petition
from petitions.records.models.attachments import Reading
from petitions.screening import risk

CLAIM = timedelta(seconds=extraction.SECONDS + 15)  # after which a killed worker's file is taken up again
MAX_ATTEMPTS = 3


@compiled
def _any_unread() -> QuerySet[Attachment, int]:
    return Attachment.objects.unread().filter(petition__isnull=False).order_by().values_list("pk", flat=True)[:1]


@job(SHORT, every=60, threaded=True, polled=Poll(1, _any_unread))
def read_attachments() -> None:
    if (attachment := _next()) is None:
        return
    this = Attachment.objects.filter(pk=attachment.pk)
    until = timezone.now() + CLAIM
    if this.filter(turns=attachment.turns, attempts=attachment.attempts).update(
        claimed_until=until, attempts=F("attempts") + 1
    ):
        try:
            turn, fields = _take_turn(attachment)
        except Interrupted:
            this.update(claimed_until=None, attempts=attachment.attempts)
            return
        with transaction.atomic():
            petition = Petition.objects.lock_if_any(attachment.petition_id or 0)
            # Meanwhile it may have been removed or erased, or claimed by another worker.
            if this.unread().filter(claimed_until=until).update(**fields) and petition:
                _add(petition, attachment, turn.text)
    enqueue(read_attachments)


def read_for_form(user: User, file: File) -> tuple[Attachment, Turn]:
    """Store a file dropped on a form, and take its first turn now, for the clerk to put in the account.

    The clerk may cut or replace that text, so a worker still reads the whole file once the form is saved.
    """
    attachment = attachments.store(user, file)
    if attachment.kind in (*RECORDINGS, Kind.SPREADSHEET):  # a table would swamp the account
        return attachment, Turn()
    turn, fields = _take_turn(attachment)
    if fields.get("reading") == Reading.FAILED:
        Attachment.objects.filter(pk=attachment.pk).update(**fields)
    return attachment, turn


@transaction.atomic
def read_again(user: User, attachment_id: int) -> Petition:
    """For a file that failed, as one may when the machine is too busy."""
    attachment = get_object_or_404(Attachment, pk=attachment_id)
    petition = Petition.objects.visible_to(user).lock(attachment.petition_id or 0)
    failed = petition.attachments.filter(pk=attachment_id, reading=Reading.FAILED, removed=None)
    if failed.update(
        reading=Reading.PENDING, problems=attachment.problems[:-1], previewed=bool(attachment.preview)
    ):
        risk.hold(petition)
    return petition


def _add(petition: Petition, attachment: Attachment, text: str) -> None:
    """Only the lines that the account lacks, word for word: a clerk may have put the file's text there."""
    account = _words(petition.text)
    if new := "\n".join(line for line in text.splitlines() if not line or _words(line) not in account).strip():
        additions.add(SYSTEM, petition, additions.Kind.FILE, new, source=attachment)
        attachments.reclassify(petition)


def _words(text: str) -> str:
    return f" {' '.join(text.split())} "


def _next() -> Attachment | None:
    """From the petition that has had the fewest turns, so that a one-page photo passes a long scan or an album."""
    siblings = Attachment.objects.filter(petition=OuterRef("petition")).values("petition")
    spent = Subquery(siblings.annotate(total=Sum(F("turns") + F("attempts"))).values("total"))
    free = Q(claimed_until=None) | Q(claimed_until__lt=timezone.now())
    waiting = Attachment.objects.unread().filter(free, petition__isnull=False)
    return waiting.alias(spent=spent).order_by("spent", "-petition", "pk").first()


def _take_turn(attachment: Attachment) -> tuple[Turn, dict[str, Any]]:
    """What it gave, and the fields that record it."""
    try:
        if attachment.attempts >= MAX_ATTEMPTS:
            raise Refusal(_("An unexpected error stopped the reading of this file."))
        turn = extraction.read_turn(attachments.content_of(attachment), attachment.filename, attachment.scans_read)
        state = Reading.DONE if turn.is_last else Reading.PENDING
        fields = {"reading": state, "scans": turn.scans, "scans_read": turn.scans_read}
    except Refusal as refusal:
        turn = Turn(unread=[f"{attachment.filename}: {refusal}"], problems=[str(refusal)])
        if isinstance(refusal, TimedOut) and attachment.attempts + 1 < MAX_ATTEMPTS:
            return turn, {"attempts": attachment.attempts + 1, "claimed_until": None}
        fields = {"reading": Reading.FAILED}
    problems = list(dict.fromkeys(attachment.problems + turn.problems))
    return turn, fields | {
        "turns": attachment.turns + 1,
        "attempts": 0,
        "claimed_until": None,
        "machine_read": attachment.machine_read or turn.machine_read,
        "partly_unread": bool(problems),
        "problems": problems,
    }

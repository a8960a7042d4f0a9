"""What staff do: ask for a petition's PDF, download it, and have it e-mailed. Workers do the rest."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import IO

from django.conf import settings
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.handoff import building, sending
from petitions.handoff.models import MAX_LETTER, UNSETTLED, Dossier, Status
from petitions.inbox import receiving
from petitions.intake import attachments
from petitions.jobs.queues import enqueue
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Role, User
from petitions.privacy import secrecy
from petitions.records import history
from petitions.records.models import Attachment, Identity, Petition, State
from petitions.routing.models import Forwarding

REQUESTED = audit.action("petition.pdf_requested", _("Asked for the PDF"))
MAIL_REQUESTED = audit.action("petition.mail_requested", _("Asked for it to be e-mailed"))
MAIL_CANCELLED = audit.action("petition.mail_cancelled", _("Cancelled the e-mail"))
FILE_RELEASED = audit.action("petition.attachment_released", _("Put a protected attachment in the PDF"))
DOWNLOADED = audit.action("read.pdf", _("Downloaded the PDF"))

UNPRINTABLE = (State.WAITING, State.ASKING, State.WITHDRAWN)
NOT_PRINTABLE = _("Only a decided petition that has not been redacted has a PDF.")


@dataclass(frozen=True)
class Options:
    letter: str = ""
    with_notes: bool = False
    attachment_ids: Collection[int] | None = None  # None for `default_attachments`
    reason: str = ""  # for e-mailing a secret petition, or including a withheld petitioner's files


def default_letter() -> str:
    return gettext(
        "Dear Sir or Madam,\n\nWe forward the enclosed petition, as its subject falls within your remit, "
        "for whatever measures you deem appropriate.\n\nPlease acknowledge its receipt."
    )


def is_printable(petition: Petition) -> bool:
    return petition.state not in UNPRINTABLE and not petition.redacted


def is_message(attachment: Attachment) -> bool:
    return attachment.filename.lower().endswith((".eml", ".msg"))


def default_attachments(petition: Petition) -> list[int]:
    """No e-mail: it holds its files as they came, even those since removed, and may quote the secret code."""
    files = petition.attachments.filter(removed=None).order_by("pk")
    return [] if petition.has_covered_text else [each.pk for each in files if not is_message(each)]


def current_forwarding(petition: Petition) -> Forwarding | None:
    """The one under way, or that which ended with an outside body."""
    statuses = [Forwarding.Status.SENT, Forwarding.Status.HANDED_OFF]
    return petition.forwardings.filter(status__in=statuses).select_related("destination").last()


def obstacle_to_mail(user: User, petition: Petition) -> str:
    """Why a petition that waits for an outside body cannot be e-mailed by this person, if so."""
    if not settings.MAIL_IS_SET_UP:
        return gettext("E-mail is not set up.")
    if not (petition.destination and petition.destination.email):
        return gettext("The outside body has no e-mail address. An administrator adds it under Units.")
    if petition.secret_until_screened:
        return gettext("It has not been screened yet.")
    if petition.secret and not user.has_role(Role.PROSECUTOR):
        return gettext("It is secret, so only a prosecutor can e-mail it.")
    return ""


@transaction.atomic
def request_pdf(user: User, petition_id: int, options: Options) -> Dossier:
    """It replaces the one that this person asked for before."""
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if not is_printable(petition):
        raise Refusal(NOT_PRINTABLE)
    dossier = _create(user, petition, options)
    building.delete(petition.dossiers.filter(user=user, address="").exclude(pk=dossier.pk))
    history.log(user, REQUESTED, petition)
    return dossier


@transaction.atomic
def request_mail(user: User, petition_id: int, forwarding_id: int, options: Options) -> Dossier:
    """`forwarding_id` is the one that the person saw. The hand-off is recorded when the message has gone."""
    petition = Petition.objects.visible_to(user).lock(petition_id)
    forwarding, earlier = current_forwarding(petition), petition.dossiers.exclude(address="").last()
    if earlier and earlier.status == Status.UNCERTAIN:
        raise Conflict(gettext("An earlier e-mail may have been sent. First say whether it arrived."))
    is_sent = earlier and earlier.status == Status.SENT and petition.state == State.REFERRED
    if earlier and (is_sent or earlier.status in UNSETTLED):
        if (earlier.user, earlier.forwarding_id, earlier.letter) == (user, forwarding_id, _clean(options.letter)):
            return earlier
        raise Conflict(gettext("%(who)s has already asked for it to be e-mailed.") % {"who": earlier.user})
    if not (forwarding and forwarding.pk == forwarding_id and receiving.to_hand_off(user).contains(petition)):
        raise Conflict(gettext("It is no longer waiting to be handed to that body."))
    if obstacle := obstacle_to_mail(user, petition):
        raise Refusal(obstacle)
    if petition.secret and not options.reason.strip():
        raise Refusal(gettext("It is secret. To e-mail it all the same, send it by itself and give a reason."))
    dossier = _create(user, petition, options, forwarding.destination.email)
    history.log(user, MAIL_REQUESTED, petition, options.reason, unit=forwarding.destination.name)
    return dossier


@transaction.atomic
def settle(user: User, petition_id: int, dossier_id: int, *, arrived: bool) -> None:
    """Cancel an e-mail that has not left, or say whether an uncertain one arrived."""
    petition = Petition.objects.visible_to(user).filter(unit__in=user.unit_ids).lock(petition_id)
    dossier = get_object_or_404(petition.dossiers, pk=dossier_id)
    if dossier.status == (Status.SENT if arrived else Status.CANCELLED):
        return
    if dossier.status == Status.UNCERTAIN and arrived:
        sending.record_sent(user, dossier)
    elif not arrived and (dossier.status == Status.UNCERTAIN or dossier.can_be_cancelled):
        dossier.file.delete(save=False)
        dossier.move(Status.CANCELLED)
        history.log(user, MAIL_CANCELLED, petition)
    else:
        message = gettext("Nothing was saved, because the e-mail's status is now “%(status)s”.")
        raise Conflict(message % {"status": dossier.get_status_display()})


def fetch(user: User, petition_id: int, dossier_id: int) -> tuple[Dossier, IO[bytes]]:
    """For a download, which is audited. Its attachments are guarded as they are outside it."""
    petition = get_object_or_404(Petition.objects.visible_to(user), pk=petition_id)
    dossier = get_object_or_404(petition.dossiers, pk=dossier_id)
    if not (dossier.file and dossier.is_current):
        raise Refusal(gettext("This PDF is not available, or the petition has changed since. Make a new one."))
    for attachment_id in dossier.attachment_ids:
        attachments.fetch(user, attachment_id)
    audit.record(user, DOWNLOADED, petition.pk)
    return dossier, dossier.file.storage.open(dossier.file.name)


def _create(user: User, petition: Petition, options: Options, address: str = "") -> Dossier:
    if len(letter := _clean(options.letter)) > MAX_LETTER:
        raise Refusal(gettext("The letter can have up to %(limit)s characters.") % {"limit": MAX_LETTER})
    dossier = Dossier(
        petition=petition,
        forwarding=current_forwarding(petition),
        user=user,
        address=address,
        letter=letter,
        with_notes=options.with_notes,
        attachment_ids=_choose_attachments(user, petition, options),
        secret=petition.secret,
    )
    dossier.checksum = dossier.compute_checksum()
    dossier.save()
    enqueue(building.build_dossiers)
    return dossier


def _choose_attachments(user: User, petition: Petition, options: Options) -> list[int]:
    """Nothing inside a file is covered, so where any text is, a prosecutor answers for each one."""
    if options.attachment_ids is None:
        return default_attachments(petition)
    present = set(petition.attachments.filter(removed=None).values_list("pk", flat=True))
    chosen = sorted(set(options.attachment_ids))
    if not present.issuperset(chosen):
        raise Conflict(gettext("An attachment has been removed meanwhile. Check the list again."))
    if chosen and petition.has_covered_text:
        if not user.has_role(Role.PROSECUTOR):
            raise Refusal(gettext("Part of the account is covered, so only a prosecutor includes its files."))
        if petition.identity == Identity.WITHHELD:
            secrecy.reveal_identity(user, petition.pk, options.reason)
        for attachment_id in chosen:
            history.log(user, FILE_RELEASED, petition, attachment=attachment_id)
    return chosen


def _clean(letter: str) -> str:
    return "\n".join(letter.replace("\x00", "").splitlines()).strip()

"""Opening the correspondence with a citizen, and keeping track of whether their address is theirs and is safe."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.answers import codes, safety
from petitions.answers.models import GREETINGS, AnswerSettings, Correspondence, Kind, Message, Status
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import CITIZEN, SYSTEM, Actor
from petitions.office.models import Role, User
from petitions.records import history, parts
from petitions.records.models import Channel, Petition

CONFIRMED = audit.action("petition.address_confirmed", _("Confirmed the e-mail address"))
SAID_SAFE = audit.action("petition.writing_allowed", _("Recorded that writing is safe"))
SAID_UNSAFE = audit.action("petition.writing_disallowed", _("Withdrew the statement that writing is safe"))

CODE_ON_RECEIPT = timedelta(hours=1)
STALE = timedelta(days=30)  # an older message is never mailed, and an older link no longer confirms


@transaction.atomic
def open_correspondence(
    petition: Petition, *, safe_to_write: bool = False, confirmed: bool = False, acknowledge: bool = True
) -> str:
    """Return the code, the same one on a second call, or "" while answers are off.

    The acknowledgement goes to the address in the petition's contact, once screening allows it. A robot gets none.
    """
    config = AnswerSettings.get()
    if not config.enabled or petition.redacted:
        return ""
    petition = parts.origin(petition)
    address = safety.address_of(petition, None)
    new = {"code": codes.new_code(), "address": address, "safe_to_write": safe_to_write, "confirmed": confirmed}
    correspondence, is_new = Correspondence.objects.get_or_create(petition=petition, defaults=new)
    if is_new and address and acknowledge:
        # Staff get time to correct the address, or to mark it unsafe.
        wait = timedelta(minutes=config.wait_minutes if petition.registered_by_id else 0)
        Message.objects.create(petition=petition, kind=Kind.ACKNOWLEDGEMENT, send_at=petition.created + wait)
    return codes.formatted(correspondence.code)


def code_for_receipt(user: User, petition: Petition) -> str:
    """Only for whoever has just registered it. Anyone else who could read the code could act as the citizen."""
    is_fresh = petition.registered_by_id == user.pk and petition.created > timezone.now() - CODE_ON_RECEIPT
    if not is_fresh or petition.batch or not is_original(petition):
        return ""
    return "" if history.events(petition).filter(action=codes.REPLACED).exists() else open_correspondence(petition)


@transaction.atomic
def issue_code(user: User, petition_id: int) -> str:
    """For a citizen who lost the code, showed it to someone, or never had one."""
    return codes.replace(user, _open_for_staff(user, petition_id))


@transaction.atomic
def record_contact(user: User, petition_id: int, safe_to_write: bool, confirmed: bool) -> None:
    """What the citizen told staff about e-mail."""
    correspondence = _open_for_staff(user, petition_id)
    follow_contact(correspondence)
    if safe_to_write != correspondence.safe_to_write:
        correspondence.safe_to_write = safe_to_write
        correspondence.save(update_fields=["safe_to_write"])
        history.log(user, SAID_SAFE if safe_to_write else SAID_UNSAFE, correspondence.petition)
    if confirmed and not correspondence.address:
        raise Refusal(str(safety.Obstacle.NO_ADDRESS.label))
    if confirmed:
        confirm(user, correspondence)
    retry(correspondence.petition)


def has_code(petition: Petition) -> bool:
    """Whether the citizen got the code on registering. They then confirm with it, which a stranger cannot do."""
    return petition.channel in (Channel.WEB, Channel.IN_PERSON)


def awaiting_confirmation(token: str) -> Correspondence | None:
    """The one that a link was sent for, while it still has that address."""
    recent = Message.objects.filter(kind=Kind.CONFIRMATION, mailed__gt=timezone.now() - STALE)
    message = recent.filter(token=token).first() if AnswerSettings.get().enabled else None
    found = message and codes.correspondence_of(message.petition)
    return found if message and found and safety.address_of(found.petition, found) == message.address else None


@transaction.atomic
def confirm_by_link(token: str, code: str = "") -> bool:
    if (found := awaiting_confirmation(token)) is None:
        return False
    petition = Petition.objects.lock(found.petition_id)
    if (found := awaiting_confirmation(token)) is None:  # the contact may have been corrected meanwhile
        return False
    if has_code(petition) and codes.petition_for(petition.protocol, code) is None:
        return False
    follow_contact(found)
    confirm(CITIZEN, found)
    return True


def confirm(actor: Actor, correspondence: Correspondence) -> None:
    if not correspondence.confirmed:
        correspondence.confirmed = True
        correspondence.save(update_fields=["confirmed"])
        petition = correspondence.petition
        history.log(actor, CONFIRMED, petition)
        # One that was taken for a robot's got none, and nothing else carries the code.
        if not (has_code(petition) or petition.messages.filter(kind=Kind.ACKNOWLEDGEMENT).exists()):
            Message.objects.create(petition=petition, kind=Kind.ACKNOWLEDGEMENT, send_at=timezone.now())
        retry(petition)


def follow_contact(correspondence: Correspondence) -> None:
    """Start afresh with a corrected address: nothing that was known of the earlier one holds for it."""
    petition = correspondence.petition
    if (address := safety.address_of(petition, correspondence)) == correspondence.address:
        return
    acknowledgements = petition.messages.filter(kind=Kind.ACKNOWLEDGEMENT)
    mailed = acknowledgements.filter(address=correspondence.address).exclude(mailed=None)
    if mailed.exists() and not has_code(petition):
        codes.replace(SYSTEM, correspondence)  # it may have gone to a stranger
    correspondence.address, correspondence.confirmed, correspondence.safe_to_write = address, False, False
    correspondence.save(update_fields=["address", "confirmed", "safe_to_write"])
    messages = Message.objects.filter(petition__in=family(petition))
    messages.filter(kind__in=GREETINGS, status=Status.PENDING).update(status=Status.CANCELLED, send_at=None)
    messages.exclude(kind__in=GREETINGS).filter(status=Status.FAILED).update(status=Status.PENDING)
    if address:
        Message.objects.create(petition=petition, kind=Kind.ACKNOWLEDGEMENT, send_at=timezone.now())
    retry(petition)


def retry(petition: Petition) -> None:
    """Look again at what was held back, since its obstacle may have gone."""
    now = timezone.now()
    held = Message.objects.filter(petition__in=family(petition), status=Status.PENDING, send_at=None)
    held.filter(created__gt=now - STALE).update(send_at=now)


def is_original(petition: Petition) -> bool:
    return parts.origin(petition) == petition


def family(petition: Petition) -> list[Petition]:
    """The petitions that one code opens."""
    origin = parts.origin(petition)
    return list({origin, petition, *parts.current(origin)})


def may_manage(user: User, petition: Petition) -> bool:
    """The code opens every part of a split petition, so a clerk must be able to read them all."""
    ids = [each.pk for each in ([parts.origin(petition)] if user.is_prosecutor else family(petition))]
    readable = Petition.objects.visible_to(user).filter(pk__in=ids).count() == len(ids)
    return user.has_role(Role.CLERK, Role.PROSECUTOR) and readable


def require_answerable(petition: Petition) -> None:
    if not AnswerSettings.get().enabled:
        raise Refusal(str(safety.Obstacle.OFF.label))
    if petition.redacted:
        raise Refusal(gettext("This record was redacted and cannot be edited."))


def _open_for_staff(user: User, petition_id: int) -> Correspondence:
    petition = get_object_or_404(Petition.objects.visible_to(user), pk=petition_id)
    origin = Petition.objects.lock(parts.origin(petition).pk)
    if not may_manage(user, petition):
        raise PermissionDenied
    require_answerable(origin)
    open_correspondence(origin)
    return Correspondence.objects.get(petition=origin)

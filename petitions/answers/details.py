"""Asking the citizen for details. The petition leaves the queue meanwhile, and its clock runs on."""

from datetime import date, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.answers import acknowledgement
from petitions.answers.models import AnswerSettings, Kind, Message, Status
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor
from petitions.office.models import Role, User
from petitions.records import history, states
from petitions.records.models import Addition, Petition, PetitionQuerySet, State
from petitions.review import claims
from petitions.review.decisions import conflict_over
from petitions.suggestions import scoring

ASKED = audit.action("petition.details_asked", _("Asked for details"))
CAME = audit.action("petition.details_came", _("Back in the queue: the details came"))
LAPSED = audit.action("petition.details_lapsed", _("Back in the queue: no details came in time"))
STOPPED = audit.action("petition.details_stopped", _("Back in the queue before the details came"))

USUAL_WAIT = timedelta(days=10)
LONGEST_WAIT = timedelta(days=60)


def date_range() -> tuple[date, date]:
    today = timezone.localdate()
    return today + timedelta(days=1), today + LONGEST_WAIT


def usual_date(petition: Petition) -> date:
    """Soon enough to decide within the deadline, where that is possible."""
    usual = timezone.localdate() + USUAL_WAIT
    in_time = petition.due and petition.due - timedelta(days=1)
    return min(usual, in_time) if in_time and in_time >= date_range()[0] else usual


def open_request(petition: Petition) -> Message | None:
    return petition.messages.filter(kind=Kind.DETAILS, ended=None).first()


@transaction.atomic
def ask(user: User, petition_id: int, question: str, until: date, revision: int | None = None) -> Petition:
    """`revision` is the one that was on the screen. The question is never mailed, as it may tell the facts."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    acknowledgement.require_answerable(petition)
    if petition.state == State.ASKING:
        history.require_repeat(user, petition, ASKED, note=question)
        return petition
    if petition.state != State.WAITING or revision not in (None, petition.revision):
        raise conflict_over(petition)
    claims.require_free(user, petition)
    if petition.urgent:
        raise Refusal(gettext("An urgent petition cannot be left waiting. Decide it, or remove the urgency."))
    if not (question := question.replace("\x00", "").strip()):
        raise Refusal(gettext("Write what the citizen should send."))
    first, last = date_range()
    if not first <= until <= last:
        raise Refusal(gettext("Choose a date from tomorrow to %(days)s days ahead.") % {"days": LONGEST_WAIT.days})
    history.log(user, ASKED, petition, question, days=(until - timezone.localdate()).days)
    send_at = timezone.now() + timedelta(minutes=AnswerSettings.get().wait_minutes)
    Message.objects.create(petition=petition, kind=Kind.DETAILS, question=question, until=until, send_at=send_at)
    states.move(petition, State.ASKING)
    return petition


@transaction.atomic
def stop_waiting(user: User, petition_id: int) -> None:
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    if petition.state == State.ASKING:
        end_wait(user, petition, STOPPED)
    else:
        history.require_repeat(user, petition, CAME, LAPSED, STOPPED)


def note_answer(actor: Actor, petition: Petition, addition: Addition) -> None:
    """A retry of something that was sent before the question is no answer to it."""
    if (request := open_request(petition)) and addition.created >= request.created:
        end_wait(actor, petition, CAME)


def end_wait(actor: Actor, petition: Petition, action: str) -> None:
    requests = petition.messages.filter(kind=Kind.DETAILS, ended=None)
    requests.filter(status=Status.PENDING).update(status=Status.CANCELLED)
    requests.update(ended=timezone.now(), send_at=None)
    states.move(petition, State.WAITING)
    history.log(actor, action, petition)
    scoring.rescore(petition)  # another model may be serving by now


def return_those_due() -> None:
    """Also those that have become urgent. It runs while answers are off too, so that none is stranded."""
    for pk in list(_due().values_list("pk", flat=True)):
        with transaction.atomic():
            if petition := _due().lock_if_any(pk):
                end_wait(SYSTEM, petition, STOPPED if petition.urgent else LAPSED)


def _due() -> PetitionQuerySet:
    requests = Message.objects.filter(petition=OuterRef("pk"), kind=Kind.DETAILS, ended=None)
    in_time = Exists(requests.filter(until__gte=timezone.localdate()))
    return Petition.objects.filter(Q(urgent=True) | ~in_time, state=State.ASKING)

"""An appeal sets a closing aside, and puts the petition back in its unit's queue."""

from collections.abc import Sequence
from datetime import date
from typing import cast

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.answers import acknowledgement, notices
from petitions.answers.models import Message, Status
from petitions.intake import additions
from petitions.intake.attachments import Upload
from petitions.lib.dates import format_date
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.actors import CITIZEN, Actor
from petitions.office.models import Role, User
from petitions.records import deadlines, history, states
from petitions.records.models import Addition, Petition, State
from petitions.review import labelling
from petitions.routing import restriction
from petitions.screening import alerts
from petitions.suggestions import scoring

APPEALED = audit.action("petition.appealed", _("Reopened by an appeal"))


@transaction.atomic
def appeal(petition: Petition, text: str, attachments: Sequence[Upload] = ()) -> None:
    """From a citizen whose code the caller has checked."""
    _reopen(CITIZEN, Petition.objects.lock(petition.pk), text, attachments, timezone.localdate())


@transaction.atomic
def record(user: User, petition_id: int, text: str, day: date | None = None) -> Petition:
    """One that came on `day`, at the counter, by letter or by e-mail. A prosecutor may take a late one."""
    user.require(Role.CLERK, Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if day and day > timezone.localdate():
        raise Refusal(gettext("The date of receipt cannot be in the future."))
    _reopen(user, petition, text, (), None if user.is_prosecutor else day or timezone.localdate())
    return petition


def _reopen(actor: Actor, petition: Petition, text: str, attachments: Sequence[Upload], day: date | None) -> None:
    acknowledgement.require_answerable(petition)
    if not text.strip():
        raise Refusal(gettext("Say why the petition should not be closed."))
    decision = labelling.current_decision(petition)
    if petition.state != State.CLOSED or decision is None:
        if petition.additions.filter(kind=Addition.Kind.APPEAL, text=text.strip()).exists():
            return  # a retry
        raise Conflict(gettext("This petition is not closed, so there is nothing to appeal."))
    notice = cast(Message, notices.follow(petition, None))
    if day and notice.until and day > notice.until:
        raise Refusal(gettext("The time to appeal ended on %(date)s.") % {"date": format_date(notice.until)})
    status = Status.CANCELLED if notice.status == Status.PENDING else notice.status
    notice.change(status=status, ended=timezone.now(), send_at=None)
    labelling.set_aside(petition, decision)
    states.move(petition, State.WAITING)
    deadlines.reopen(petition)
    history.log(actor, APPEALED, petition)
    scoring.rescore(petition)
    additions.add(actor, petition, Addition.Kind.APPEAL, text, attachments)
    restriction.place(petition)  # only now, as whoever recorded the appeal may lose sight of it
    if petition.urgent and not petition.escalate_at:  # or the unit that it has just left would be called too
        alerts.open_alert(petition)

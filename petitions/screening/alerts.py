"""Telling people of an urgent petition, and telling more of them until somebody answers."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from petitions.jobs.queues import SHORT, enqueue, job
from petitions.office import audit, mail
from petitions.office.actors import SYSTEM
from petitions.office.models import Office, Role, Shift, User
from petitions.records import history
from petitions.records.models import Alert, Petition

ALERTED = audit.action("petition.alerted", _("Alert sent"))
ANSWERED = audit.action("petition.alert_answered", _("Acknowledged the alert"))

MAIL_SECONDS = 9  # under the wait for one silent server, so that a round waits for it only once


def whom_to_call(unit_id: int) -> list[User]:
    """The first person on duty, then the unit's prosecutors."""
    return list(dict.fromkeys([*Shift.on_duty()[:1], *User.prosecutors_of(unit_id)]))


def unanswered(user: User) -> QuerySet[Alert]:
    return Alert.objects.filter(user=user.pk, pending=True)


def open_alert(petition: Petition, *, sender: User | None = None) -> None:
    """Whoever has just sent the petition on hears of it again only if the others do not answer."""
    people = whom_to_call(petition.unit_to_act.pk)
    _tell(petition, [person for person in people if person != sender] or people or _last_resort())


def close_alert(petition: Petition) -> None:
    if petition.escalate_at:
        petition.alerts.update(pending=False)
        petition.change(escalate_at=None)


sound, silence = open_alert, close_alert


@transaction.atomic
def answer(user: User, petition_id: int) -> None:
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if petition.escalate_at:
        close_alert(petition)
        history.log(user, ANSWERED, petition)


def _last_resort() -> list[User]:
    """They learn that an alert goes unanswered, and cannot read the petition."""
    return list(User.objects.people().filter(Q(is_manager=True) | Q(is_administrator=True)))


def _tell(petition: Petition, people: list[User]) -> None:
    on_duty = Shift.on_duty()
    Alert.objects.bulk_create(
        [Alert(petition=petition, user=person, gives_access=person in on_duty) for person in people],
        update_conflicts=True,
        update_fields=["created", "gives_access", "pending", "mailed"],
        unique_fields=["petition", "user"],
    )
    petition.change(escalate_at=timezone.now() + timedelta(minutes=Office.get().escalation_minutes))
    if people:
        history.log(SYSTEM, ALERTED, petition, people=[str(person) for person in people])
        enqueue(mail_alerts)


@job(SHORT, every=30)
def escalate_alerts() -> None:
    due = Petition.objects.filter(escalate_at__lte=timezone.now())
    for pk in list(due.values_list("pk", flat=True)):
        with transaction.atomic():
            if petition := due.select_for_update().filter(pk=pk).first():
                told = set(petition.alerts.filter(pending=True).values_list("user", flat=True))
                on_duty, others = (
                    [person for person in people if person.pk not in told]
                    for people in (Shift.on_duty(), _last_resort())
                )
                _tell(petition, on_duty[:1] or others)


@job(SHORT, every=30)
def mail_alerts() -> None:
    """One message a person. One that fails is tried again on the next round."""
    if not settings.MAIL_IS_SET_UP:
        return
    unsent = Alert.objects.filter(pending=True, mailed=False)
    for person in mail.in_turn(User.objects.filter(pk__in=unsent.values("user"), is_active=True), MAIL_SECONDS):
        ids = list(unsent.filter(user=person).values_list("pk", flat=True))
        body = ngettext(
            "%(count)s urgent petition is waiting for a prosecutor to acknowledge it.",
            "%(count)s urgent petitions are waiting for a prosecutor to acknowledge them.",
            len(ids),
        )
        if mail.send(person, gettext("Triagem: urgent petition"), body % {"count": len(ids)}):
            Alert.objects.filter(pk__in=ids).update(mailed=True)

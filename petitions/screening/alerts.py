"""Telling people of an urgent petition, and telling more of them until somebody answers."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from petitions.jobs.queues import SHORT, enqueue, job
from petitions.lib.errors import Refusal
from petitions.office import audit, mail
from petitions.office.actors import SYSTEM
from petitions.office.models import Office, Role, User
from petitions.records import history
from petitions.records.models import Alert, Petition
from petitions.screening import duty

ALERTED = audit.action("petition.alerted", _("Alert sent"))
ANSWERED = audit.action("petition.alert_answered", _("Acknowledged the alert"))

ACCESS_AFTER_TRIAGE = timedelta(days=1)  # for those on duty, from the alert's last escalation
BATCH = 25
# Anyone can write through the public channels. After this many of their alerts in that time, the mail is gathered.
FLOOD_ALERTS, FLOOD_WINDOW = 5, timedelta(minutes=5)
GATHERED_FOR = timedelta(minutes=1)


def unanswered(user: User) -> QuerySet[Alert]:
    return Alert.objects.filter(user=user.pk, pending=True)


def open_alert(petition: Petition, *, sender: User | None = None) -> None:
    """Whoever has just sent the petition on hears of it again only if the others do not answer."""
    close_alert(petition)
    people = duty.people_to_alert(petition)
    _notify(petition, [person for person in people if person != sender] or people or duty.last_resort(petition))
    _schedule_escalation(petition)


def close_alert(petition: Petition) -> None:
    if petition.escalate_at:
        petition.alerts.update(pending=False)
        petition.change(escalate_at=None)


def may_answer(user: User, petition: Petition) -> bool:
    """Others can read the petition too, such as its sender, but cannot speak for those who must act."""
    return user.has_role(Role.PROSECUTOR) and (
        petition.unit_to_act.pk in user.unit_ids or unanswered(user).filter(petition=petition).exists()
    )


@transaction.atomic
def answer(user: User, petition_id: int) -> None:
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if not petition.escalate_at:
        history.require_repeat(user, petition, ANSWERED)
    elif may_answer(user, petition):
        close_alert(petition)
        history.log(user, ANSWERED, petition)
    else:
        text = gettext("This alert is for %(unit)s and whoever is on duty. Only they can acknowledge it.")
        raise Refusal(text % {"unit": petition.unit_to_act})


@job(SHORT, every=15)
def escalate_alerts() -> None:
    """Also hands over the alerts of people who have since gone on leave or left."""
    due = Petition.objects.filter(escalate_at__lte=timezone.now()).values_list("pk", flat=True)
    stranded = Alert.objects.filter(pending=True).exclude(user__in=User.objects.present())
    ids = {*due[:BATCH], *stranded.values_list("petition", flat=True)[:BATCH]}
    for pk in ids:
        _escalate(pk)
    if len(ids) >= BATCH:
        enqueue(escalate_alerts)


@transaction.atomic
def _escalate(petition_id: int) -> None:
    petition = Petition.objects.lock_if_any(petition_id)
    if petition is None or petition.escalate_at is None:
        return
    pending = petition.alerts.filter(pending=True)
    stranded = pending.exclude(user__in=User.objects.present())
    substitutes = {alert.user.acting_on(timezone.localdate()) for alert in stranded}
    stranded.update(pending=False)
    told = set(pending.values_list("user", flat=True))

    def not_told(people: list[User]) -> list[User]:
        return [person for person in dict.fromkeys(people) if person.pk not in told]

    on_duty = duty.on_duty_for(petition)
    people = not_told(duty.people_to_alert(petition) + [each for each in on_duty if each in substitutes])
    is_due = petition.escalate_at <= timezone.now()
    if is_due or not (told or people):
        people += not_told(on_duty)[:1] or duty.last_resort(petition)
    _notify(petition, not_told(people))
    if is_due:
        _schedule_escalation(petition)


def _notify(petition: Petition, people: list[User]) -> None:
    on_duty = duty.on_duty_for(petition)
    Alert.objects.bulk_create(
        [Alert(petition=petition, user=person, gives_access=person in on_duty) for person in people],
        update_conflicts=True,
        update_fields=["created", "gives_access", "pending", "mailed"],
        unique_fields=["petition", "user"],
    )
    if not petition.is_open:
        called = petition.alerts.filter(pending=True, gives_access=True)
        called.update(access_until=timezone.now() + ACCESS_AFTER_TRIAGE)
    if people:
        history.log(SYSTEM, ALERTED, petition, people=[str(person) for person in people])
        enqueue(mail_alerts)


def _schedule_escalation(petition: Petition) -> None:
    petition.change(escalate_at=timezone.now() + timedelta(minutes=Office.get().escalation_minutes))


@job(SHORT, every=15, threaded=True)
def mail_alerts() -> None:
    """One message a person, however many alerts they have."""
    unsent = Alert.objects.filter(pending=True, mailed=False)
    for person in mail.reachable(User.objects.present().filter(pk__in=unsent.values("user"))):
        # An alert that is opened again while the message is being sent has a later `created`.
        own = unsent.filter(user=person, created__lte=timezone.now())
        if not (ids := list(own.values_list("pk", flat=True))) or _is_gathering(person, own):
            continue
        body = ngettext(
            "%(count)s urgent petition is waiting for a prosecutor to acknowledge it.",
            "%(count)s urgent petitions are waiting for a prosecutor to acknowledge them.",
            len(ids),
        )
        if mail.send(person, gettext("Triagem: urgent petition"), body % {"count": len(ids)}):
            own.filter(pk__in=ids).update(mailed=True)


def _is_gathering(person: User, unsent: QuerySet[Alert]) -> bool:
    """Whether a flood holds this person's mail. It never holds an alert on a petition that staff registered."""
    now = timezone.now()
    if unsent.filter(Q(created__lte=now - GATHERED_FOR) | Q(petition__registered_by__isnull=False)).exists():
        return False
    recent = Alert.objects.filter(user=person, mailed=True, created__gt=now - FLOOD_WINDOW)
    return recent.filter(petition__registered_by=None)[:FLOOD_ALERTS].count() == FLOOD_ALERTS

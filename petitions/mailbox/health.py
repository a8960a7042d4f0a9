"""Telling people that the mailbox is failing, or that its tray needs them: on the home page, and by e-mail."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from petitions.jobs.queues import SHORT, job
from petitions.mailbox.models import Mailbox, Pending, TrayMessage
from petitions.office import mail
from petitions.office.models import Role, User
from petitions.office.readiness import Problem

MAIL_AFTER = timedelta(minutes=5)  # of failing
MAIL_EVERY = timedelta(hours=12)


def problems(user: User) -> Iterator[Problem]:
    """For administrators and the receiving unit. It costs an office with no mailbox one query."""
    if (mailbox := Mailbox.get()) is None:
        return
    unit = mailbox.receiving_unit
    is_staff = user.has_role(Role.CLERK, Role.PROSECUTOR) and unit.pk in user.unit_ids
    if user.is_administrator or is_staff:
        page = "mailbox_settings" if user.is_administrator else "tray"
        if failure := failure_of(mailbox):
            yield Problem(failure, page)
    if user.is_administrator and mailbox.is_on and unit != mailbox.unit:
        text = _("The mailbox's unit is closed or has no prosecutor at work, so its messages go to %(unit)s.")
        yield Problem(text % {"unit": unit}, "mailbox_settings")
    if count := TrayMessage.objects.visible_to(user, mailbox).waiting().count():
        yield Problem(_waiting(count), "tray")


def failure_of(mailbox: Mailbox) -> str:
    if mailbox.is_failing:
        return _("The mailbox is failing, so new e-mails are neither registered nor screened.")
    if mailbox.is_on and Pending.stuck().exists():
        return _("Some e-mails could not be taken from the mailbox, so they have not been screened.")
    return ""


@job(SHORT, every=60, threaded=True)
def mail_warnings() -> None:
    if (mailbox := Mailbox.get()) is None:
        return
    prosecutors = Q(pk__in=[person.pk for person in User.prosecutors_of(mailbox.receiving_unit.pk)])
    present = User.objects.present()
    if not (failure := failure_of(mailbox)):
        Mailbox.objects.exclude(failure_mailed=None).update(failure_mailed=None)
    elif mailbox.unchecked_for > MAIL_AFTER or not mailbox.is_failing:
        people = present.filter(prosecutors | Q(is_administrator=True))
        _mail("failure_mailed", people, _("Triagem: the mailbox is failing"), failure)
    if count := TrayMessage.objects.waiting().count():
        _mail("tray_mailed", present.filter(prosecutors), _("Triagem: e-mails wait in the tray"), _waiting(count))


def _waiting(count: int) -> str:
    return ngettext(
        "%(count)s e-mail waits in the tray for someone to look at it.",
        "%(count)s e-mails wait in the tray for someone to look at them.",
        count,
    ) % {"count": count}


def _mail(column: str, people: QuerySet[User], subject: str, body: str) -> None:
    """Of two workers, the one whose update changes the row writes. If nobody is reached, it is tried again."""
    now = timezone.now()
    if Mailbox.objects.exclude(**{f"{column}__gt": now - MAIL_EVERY}).update(**{column: now}):
        reached = [person for person in mail.reachable(people) if mail.send(person, subject, body)]
        if not reached:
            Mailbox.objects.update(**{column: None})

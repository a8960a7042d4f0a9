"""The triage deadline: it runs from the day of receipt, and can be extended once."""

from datetime import date, datetime, timedelta
from typing import cast

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.lib.dates import format_date
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import Office, Role, User
from petitions.records import history
from petitions.records.models import Petition

EXTENDED = audit.action("petition.extended", _("Extended the deadline"))

TO_RECONSIDER = timedelta(days=3)  # Res. CNMP 174/2017, art. 4


def follow_receipt(petition: Petition, earlier: datetime) -> None:
    """Move the deadline as far as a correction moved `received`, which keeps any extension."""
    if petition.due:
        petition.change(due=petition.due + (timezone.localdate(petition.received) - timezone.localdate(earlier)))


def reopen(petition: Petition) -> None:
    """After an appeal, whatever was left of the deadline."""
    petition.change(due=timezone.localdate() + TO_RECONSIDER)


def extension_range(petition: Petition) -> tuple[date, date]:
    """The first and last dates to which the deadline can move. None of them leaves the petition overdue."""
    if not petition.is_open or petition.due is None:
        raise Refusal(_("This petition has already left triage."))
    if petition.extended:
        raise Refusal(_("The deadline can be extended only once."))
    first = max(petition.due + timedelta(days=1), timezone.localdate())
    last = petition.due + timedelta(days=Office.get().extension_days)
    if last < first:
        message = _("Even the longest extension would have ended on %(date)s.")
        raise Refusal(message % {"date": format_date(last)})
    return first, last


@transaction.atomic
def extend(user: User, petition_id: int, until: date, reason: str) -> None:
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    if petition.due == until and history.is_repeat(user, petition, EXTENDED, note=reason):
        return
    first, last = extension_range(petition)
    if not first <= until <= last:
        raise Refusal(describe_range(first, last))
    history.log_with_reason(user, EXTENDED, petition, reason, days=(until - cast(date, petition.due)).days)
    petition.change(due=until, extended=True)


def describe_range(first: date, last: date) -> str:
    message = _("Choose a date from %(first)s to %(last)s. The deadline can be extended only once.")
    return message % {"first": format_date(first), "last": format_date(last)}

from datetime import timedelta

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import Office, Role, User
from petitions.records import history
from petitions.records.models import Petition

EXTENDED = audit.action("petition.extended", _("Extended the deadline"))


@transaction.atomic
def extend(user: User, petition_id: int, days: int, reason: str) -> None:
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.answered_for_by(user).lock(petition_id)
    longest = Office.get().extension_days
    if not petition.is_open or petition.due is None:
        raise Refusal(gettext("This petition has already left triage."))
    if petition.extended:
        raise Refusal(gettext("The deadline can be extended only once."))
    if not 1 <= days <= longest:
        raise Refusal(gettext("An extension is of 1 to %(days)s days.") % {"days": longest})
    history.log_with_reason(user, EXTENDED, petition, reason, days=days)
    petition.change(due=petition.due + timedelta(days=days), extended=True)

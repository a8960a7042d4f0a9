"""What the holder of a code is shown: where each petition is. Never the account, an area or a person."""

from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from petitions.answers import codes, details, following, notices, safety
from petitions.answers.models import AnswerSettings, Kind, Message, Status
from petitions.office import audit
from petitions.office.actors import CITIZEN
from petitions.office.models import Unit
from petitions.records import history, parts
from petitions.records.models import Petition


class Progress(NamedTuple):
    petition: Petition
    unit: Unit | None  # none if its name must not show
    message: Message | None  # the request for details or the notice that applies
    is_appealed: bool

    @property
    def can_appeal(self) -> bool:
        closing = self.message if self.message and self.message.kind == Kind.CLOSING else None
        return closing is not None and closing.is_open_on(timezone.localdate())


def open_to(origin: Petition) -> list[Petition]:
    return [each for each in parts.current(origin) if not each.redacted]


@transaction.atomic
def show(origin: Petition) -> list[Progress]:
    """To see a notice here is to be given it."""
    config = AnswerSettings.get()
    Petition.objects.lock(origin.pk)
    petitions = [Petition.objects.lock(pk) for pk in sorted(each.pk for each in open_to(origin))]
    audit.record(CITIZEN, history.LOCATED, origin.pk)
    return [_progress(petition, config) for petition in petitions]


def _progress(petition: Petition, config: AnswerSettings) -> Progress:
    # A decision that may yet be undone quietly does not show, unless staff have already told the citizen.
    if following.is_settled(petition, config):
        notice = notices.follow(petition, None)
    else:
        notice = told if (told := notices.current(petition)) and told.given else None
    request = details.open_request(petition)
    for each in filter(None, (notice, request)):
        notices.mark_given(CITIZEN, each, Status.SEEN)
    unit = (notice and notice.unit) or petition.unit
    guarded = safety.is_guarded(petition, codes.correspondence_of(petition))
    is_appealed = not notice and petition.messages.filter(kind=Kind.CLOSING).exclude(ended=None).exists()
    return Progress(petition, None if guarded else unit, request or notice, is_appealed)

"""Filling an empty database with the demonstration."""

import heapq
from bisect import bisect_right
from datetime import datetime

from django.apps import apps
from django.db import models, transaction
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from petitions.backups.restoring import holds_data
from petitions.demo import answers, evidence, groups, handoff, mailbox, office, portal, proposals, splitting
from petitions.demo.stories import Stories
from petitions.lib.errors import Refusal
from petitions.office.models import Office, Unit, User


@transaction.atomic
def load() -> dict[User, str]:
    """Load the demonstration unless it is there already, and return new passwords for its users."""
    if not Office.get().demo:
        if holds_data():
            raise Refusal(_("This database holds real data. Give the demonstration an empty TRIAGEM_HOME."))
        office.create_office()
        _play(Stories())
        office.fill_roster()
        _add_recent_work()
    office.fill_roster()
    users = User.objects.filter(username__in=[person.username for person in office.WITH_PASSWORD])
    return {user: _new_password(user) for user in users.order_by("pk")}


def _add_recent_work() -> None:
    answers.add()
    portal.add()
    mailbox.add_messages(Unit.objects.get(name=office.DESK))
    evidence.add_evidence(User.objects.get(username="atendente"))
    groups.add()
    splitting.add_splits()
    handoff.add()
    proposals.add(User.objects.get(username="assessor"))


def _play(stories: Stories) -> None:
    """Run the steps of all stories in the order of their fictional times, then date their rows accordingly."""
    agenda = sorted((next(story), order, story) for order, story in enumerate(stories.all()))
    steps = {}  # when each really started -> its fictional time
    while agenda:
        stories.clock, order, story = heapq.heappop(agenda)
        steps[timezone.now()] = stories.clock
        if following := next(story, None):
            heapq.heappush(agenda, (following, order, story))
    _backdate(steps)


def _backdate(steps: dict[datetime, datetime]) -> None:
    """Move every timestamp written during a step to that step's fictional time."""
    starts = list(steps)
    played = (starts[0], timezone.now())
    for model in apps.get_models():
        rows = model._base_manager  # which can also update append-only tables
        for name in [field.name for field in model._meta.fields if isinstance(field, models.DateTimeField)]:
            for pk, written in rows.filter(**{f"{name}__range": played}).values_list("pk", name):
                started = starts[bisect_right(starts, written) - 1]
                rows.filter(pk=pk).update(**{name: steps[started] + (written - started)})


def _new_password(user: User) -> str:
    password = "-".join(get_random_string(4, "abcdefghjkmnpqrstuvwxyz23456789") for _part in range(3))
    user.set_password(password)
    user.save(update_fields=["password"])
    return password

"""Filling an empty database with the demonstration."""

import heapq
from collections.abc import Iterable

import time_machine
from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from petitions.backups.restoring import holds_data
from petitions.demo import office
from petitions.demo.stories import Stories, Story
from petitions.lib.errors import Refusal
from petitions.office.models import Office, User


@transaction.atomic
def load() -> dict[User, str]:
    """Load the demonstration unless it is there already, and return new passwords for its users."""
    if not Office.get().demo:
        if holds_data():
            raise Refusal(_("This database holds real data. Give the demonstration an empty TRIAGEM_HOME."))
        office.create_office()
        office.fill_roster()
        _play(Stories().all())
    office.fill_roster()
    visitors = User.objects.filter(username__in=[person.username for person in office.VISITORS])
    return {user: _new_password(user) for user in visitors.order_by("pk")}


def _play(stories: Iterable[Story]) -> None:
    """Run every step at its moment in the past, so that protocols, clocks and the audit trail agree."""
    agenda = sorted((next(story), order, story) for order, story in enumerate(stories))
    while agenda:
        moment, order, story = heapq.heappop(agenda)
        with time_machine.travel(moment.timestamp()):
            if following := next(story, None):
                heapq.heappush(agenda, (following, order, story))


def _new_password(user: User) -> str:
    password = "-".join(get_random_string(4, "abcdefghjkmnpqrstuvwxyz23456789") for _part in range(3))
    user.set_password(password)
    user.save(update_fields=["password"])
    return password

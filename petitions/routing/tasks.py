"""Keeping restrictions true as staff come and go."""

from itertools import chain

from django.db import transaction
from django.db.models import F

from petitions.jobs.queues import LONG, SHORT, job
from petitions.office.actors import SYSTEM
from petitions.office.mentions import Staff
from petitions.office.models import User
from petitions.records.models import Addition, CheckedName, Exclusion, Petition
from petitions.records.models.choices import OPEN
from petitions.routing import restriction


@job(SHORT, every=60, threaded=True)
def rehome_petitions() -> None:
    restriction.rehome()


@job(LONG, every=30, threaded=True)
def check_new_names() -> None:
    """Search the petitions in triage for people who joined, came back or were renamed after those arrived."""
    CheckedName.objects.filter(user__is_active=False).delete()
    if not (people := list(User.objects.people().exclude(checked_name__name=F("name")))):
        return
    staff = Staff(people)
    accounts = Petition.objects.open().values_list("pk", "text")
    additions = Addition.objects.filter(petition__state__in=OPEN).values_list("petition", "text")
    for pk, text in chain(accounts.iterator(), additions.iterator()):
        if named := staff.named_in(text):
            _restrict(pk, set(named))
    CheckedName.objects.bulk_create(
        [CheckedName(user=person, name=person.name) for person in people],
        update_conflicts=True,
        update_fields=["name"],
        unique_fields=["user"],
    )


@transaction.atomic
def _restrict(petition_id: int, user_ids: set[int]) -> None:
    if petition := Petition.objects.lock_if_any(petition_id):
        for each in (petition, *restriction.lock_linked(petition)):
            judged = set(each.exclusions.values_list("user", flat=True))
            restriction.restrict(SYSTEM, each, user_ids - judged, Exclusion.Ground.NAMED)

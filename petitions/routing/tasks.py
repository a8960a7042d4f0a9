"""Keeping restrictions true as staff come and go."""

from django.db import transaction
from django.db.models import F

from petitions.jobs.queues import LONG, SHORT, job
from petitions.office.actors import SYSTEM
from petitions.office.mentions import Staff
from petitions.office.models import User
from petitions.records.models import CheckedName, Exclusion, Petition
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
    for pk, text in Petition.objects.open().values_list("pk", "text").iterator():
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
        judged = set(petition.exclusions.values_list("user", flat=True))
        restriction.restrict(SYSTEM, petition, user_ids - judged, Exclusion.Ground.NAMED)

"""Switching the served model."""

from collections.abc import Set

from django.db import transaction

from petitions.records.models import Petition, State
from petitions.suggestions import scoring
from petitions.suggestions.models import ModelVersion, Serving


@transaction.atomic
def serve(
    version: ModelVersion | None, *, member: str = "", enabled: bool = True, trained_on: Set[int] = frozenset()
) -> None:
    """A worker then scores the waiting petitions again.

    Those that the version was trained on keep their suggestion, since it would only repeat the clerk's area.
    """
    Serving(pk=1, version=version, member=member, enabled=enabled).save()
    waiting = Petition.objects.filter(state=State.WAITING)
    learned = trained_on & set(waiting.exclude(clerk_area=None).values_list("pk", flat=True))
    scoring.rescore(waiting.exclude(pk__in=learned))

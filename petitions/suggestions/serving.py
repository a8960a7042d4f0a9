"""Switching the served model."""

from django.db import transaction

from petitions.records.models import Petition, State
from petitions.suggestions import scoring
from petitions.suggestions.models import ModelVersion, Serving


@transaction.atomic
def serve(version: ModelVersion | None, *, member: str = "", enabled: bool = True) -> None:
    """A worker then scores the waiting petitions again."""
    Serving(pk=1, version=version, member=member, enabled=enabled).save()
    scoring.rescore(Petition.objects.filter(state=State.WAITING))

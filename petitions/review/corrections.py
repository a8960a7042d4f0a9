"""Correcting a petition's record while reviewing it, as when an offer is confirmed."""

from typing import Any

from django.db import transaction

from petitions.intake.amendment import amend
from petitions.office.models import Role, User
from petitions.records.models import Petition
from petitions.records.states import TO_REVIEW
from petitions.review import claims, proposals
from petitions.review.decisions import conflict_over


@transaction.atomic
def correct(user: User, petition_id: int, revision: int, **fields: Any) -> tuple[Petition, dict[str, Any]]:
    """Return the petition, and the earlier values of what changed: sending those back undoes it."""
    user.require(Role.PROSECUTOR, Role.AIDE)
    own = Petition.objects.decidable_by(user).lock_if_any(petition_id)
    before = own or proposals.within_reach(user).lock(petition_id)
    if before.state not in TO_REVIEW:
        raise conflict_over(before)
    claims.require_free(user, before)
    after = amend(user, petition_id, revision, **fields)
    proposals.carry_over(after, before.revision)
    changed = [name for name in (*fields, "comarca") if getattr(before, name) != getattr(after, name)]
    return after, {name: before.readable_identity.get(name, getattr(before, name)) for name in changed}

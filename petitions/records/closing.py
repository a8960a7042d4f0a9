"""Why a petition was closed, as the citizen is told. Each outcome is a reason too, and the default one."""

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from petitions.records.models import Outcome


class ClosingReason(TextChoices):
    NOT_OURS = "not_ours", _("Not the MP's business")
    INSUFFICIENT = "insufficient", _("Not enough information")
    GUIDANCE = "guidance", _("Guidance given")
    HANDLED = "handled", _("Already investigated, in court or solved")
    INSIGNIFICANT = "insignificant", _("Plainly insignificant harm")
    INCOMPREHENSIBLE = "incomprehensible", _("Incomprehensible account")
    UNANSWERED = "unanswered", _("Request for details not answered")


# The other reasons, with the outcome that each counts under.
FURTHER_REASONS = {
    ClosingReason.HANDLED: Outcome.NOT_OURS,
    ClosingReason.INSIGNIFICANT: Outcome.NOT_OURS,
    ClosingReason.INCOMPREHENSIBLE: Outcome.INSUFFICIENT,
    ClosingReason.UNANSWERED: Outcome.INSUFFICIENT,
}


def outcome_of(reason: ClosingReason) -> Outcome:
    return FURTHER_REASONS.get(reason) or Outcome(reason)

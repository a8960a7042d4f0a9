from django import template

from petitions.jobs.models import Heartbeat
from petitions.jobs.queues import SHORT
from petitions.office.models import User
from petitions.screening import alerts

register = template.Library()

register.filter(alerts.may_answer)


@register.simple_tag
def screening_is_up() -> bool:
    return Heartbeat.is_up(SHORT)


@register.simple_tag(takes_context=True)
def whom_to_call(context: template.RequestContext, unit_id: int | None) -> list[User]:
    """With no unit given, for the person's only unit. With several, it names just whoever is on duty."""
    own = context["request"].user.unit_ids
    return alerts.whom_to_call(unit_id or (own[0] if len(own) == 1 else 0))

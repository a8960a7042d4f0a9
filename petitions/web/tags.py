"""Tags and filters that every template has."""

from datetime import date, datetime
from functools import cache, lru_cache

from django import template
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from petitions.jobs.models import Heartbeat
from petitions.jobs.queues import SHORT
from petitions.lib.dates import format_date
from petitions.office import audit
from petitions.records.models import Petition
from petitions.records.models.petition import DUE_SOON
from petitions.screening import alerts, duty

register = template.Library()

register.filter("action_label", audit.label)
register.filter("readable", Petition.readable)
register.filter(alerts.may_answer)
register.simple_tag(duty.people_to_alert)
register.simple_tag(duty.people_for_form)


@register.simple_tag
def screening_is_up() -> bool:
    return Heartbeat.is_up(SHORT)


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.simple_tag
def deadline(days: int | None) -> str:
    return "" if days is None else _deadline(days, get_language())


@register.filter(expects_localtime=True)
def day(moment: datetime) -> str:
    return _day(moment.date(), get_language())


# The rows of a list repeat a few dates and deadlines, and writing each one anew took a tenth of the page's time.
@lru_cache(maxsize=1000)
def _deadline(days: int, language: str) -> str:
    return render_to_string(
        "components/deadline.html", {"days": days, "late": -days, "soon": days <= DUE_SOON.days}
    )


@lru_cache(maxsize=1000)
def _day(when: date, language: str) -> str:
    return format_date(when)


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return "–" if share in (None, "") else f"{number_format(round(share * 100, places), places)}%"


@register.filter
def thousands(number: int) -> str:
    return number_format(number, force_grouping=True)


@register.filter
def probability(share: float) -> str:
    """A model is never certain, so never round to 0% or 100%."""
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else percent(share)

"""Tags and filters that every template has."""

from datetime import date, datetime
from functools import cache, lru_cache
from typing import Any

from django import template
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils.formats import date_format, number_format
from django.utils.html import conditional_escape, escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language, gettext_lazy

from petitions.office import audit
from petitions.records.models import Petition
from petitions.records.models.petition import DUE_SOON

_UNCHOSEN, _CHOOSE = "---------", gettext_lazy("Choose…")  # Django's label for no choice, and ours

register = template.Library()

register.filter("action_label", audit.label)
register.filter("readable", Petition.readable)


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
    return date_format(when, "SHORT_DATE_FORMAT")


@register.simple_tag
def options(groups: list[tuple[Any, list[dict[str, Any]], int]]) -> SafeString:
    """The inside of a <select>, from its widget's `optgroups`."""
    parts = []
    for group, choices, _ in groups:
        listed = "".join(
            f'<option value="{escape(choice["value"])}"{" selected" * choice["selected"]}>'
            f"{conditional_escape(_CHOOSE if choice['label'] == _UNCHOSEN else choice['label'])}</option>"
            for choice in choices
        )
        parts.append(f'<optgroup label="{escape(group)}">{listed}</optgroup>' if group else listed)
    return mark_safe("".join(parts))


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

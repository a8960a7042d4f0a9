"""Tags and filters that every template has."""

from django import template
from django.templatetags.static import static
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.safestring import SafeString

from petitions.office import audit

register = template.Library()

register.filter("action_label", audit.label)


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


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

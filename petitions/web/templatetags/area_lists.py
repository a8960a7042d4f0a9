"""The queue's two lists of every area. One petition after another has the same, so they are rendered once."""

from functools import lru_cache

from django import template
from django.template.loader import render_to_string

from petitions.office.models import Area
from petitions.web.highlights import Option

register = template.Library()


@register.simple_tag
def area_options(choices: list[Option]) -> str:
    routes = ((each.route.unit.name, each.route.why) if each.route else ("", "") for each in choices)
    areas = ((each.area.code, each.area.name, each.area.synonyms) for each in choices)
    return _rendered("options", tuple((*area, *route) for area, route in zip(areas, routes, strict=True)))


@register.simple_tag
def area_boxes(areas: list[Area], ticked: list[str]) -> str:
    return _rendered("boxes", tuple((area.code, area.name, area.code in ticked) for area in areas))


@lru_cache(maxsize=500)
def _rendered(partial: str, rows: tuple[tuple[object, ...], ...]) -> str:
    return render_to_string(f"queue/areas.html#{partial}", {"rows": rows})

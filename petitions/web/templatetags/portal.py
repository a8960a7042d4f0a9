"""What the frame of the public pages shows."""

from typing import Any

from django import template

from petitions.office.models import Office
from petitions.portal.models import Portal

register = template.Library()


@register.simple_tag
def public_site() -> dict[str, Any]:
    return {"name": Office.get().name, "portal": Portal.get()}

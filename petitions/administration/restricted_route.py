"""Choosing the unit that decides complaints about staff."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.administration.configuration import changes_configuration
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import User
from petitions.records.models import RestrictedRoute

CHANGED = audit.action("office.restricted_route_changed", _("Chose the unit for complaints about staff"))


@changes_configuration
def save_route(user: User, route: RestrictedRoute) -> None:
    if route.unit and not User.objects.prosecutors().filter(units=route.unit).exists():
        raise Refusal(gettext("%(unit)s has no prosecutor. Add one to it first.") % {"unit": route.unit})
    audit.save(user, CHANGED, route)

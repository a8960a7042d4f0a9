"""What would keep an urgent petition from reaching anyone. Administrators see these until they are fixed."""

from typing import NamedTuple

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.office import mail, roster
from petitions.office.models import Office, Region, Shift, Unit, User

NAMES_SHOWN = 5


class Problem(NamedTuple):
    text: str
    url_name: str  # of the page on which to fix it


def warnings() -> list[Problem]:
    problems = []
    if not settings.MAIL_IS_SET_UP:
        text = _("E-mail is not set up, so urgent alerts reach only people who have Triagem open.")
        problems.append(Problem(text, "office_settings"))
    if mail.failures().exists():
        problems.append(Problem(_("E-mail is failing, so urgent alerts may not reach anyone."), "status"))
    if not Office.get().urgent_phrases.strip():
        problems.append(Problem(_("The list of phrases of urgency is empty."), "office_settings"))
    if not Shift.on_duty():
        text = _("Nobody is on duty now, so urgent alerts go only to the prosecutors of the petition's unit.")
        problems.append(Problem(text, "roster"))
    elif regions := roster.unattended():
        text = _("Nobody is on duty now in these regions, so another region is called: %(names)s.")
        problems.append(Problem(text % {"names": _list_names(regions)}, "roster"))

    prosecutors = User.objects.prosecutors()
    if settings.MAIL_IS_SET_UP and (people := list(prosecutors.filter(email=""))):
        text = _("These prosecutors have no e-mail address for alerts: %(names)s.")
        problems.append(Problem(text % {"names": _list_names(people)}, "users"))
    if units := list(Unit.objects.filter(active=True, outside=False).exclude(members__in=prosecutors)):
        text = _("These units have no prosecutor to review their petitions: %(names)s.")
        problems.append(Problem(text % {"names": _list_names(units)}, "users"))
    absent = prosecutors.filter(absent_until__gte=timezone.localdate()).select_related("substitute")
    if people := [person for person in absent if person.is_uncovered]:
        text = _("These prosecutors are away, and no substitute at work gets their alerts: %(names)s.")
        problems.append(Problem(text % {"names": _list_names(people)}, "users"))
    return problems


def _list_names(rows: list[User] | list[Unit] | list[Region]) -> str:
    names = ", ".join(map(str, rows[:NAMES_SHOWN]))
    return f"{names} (+{len(rows) - NAMES_SHOWN})" if len(rows) > NAMES_SHOWN else names

"""Changing the list of areas. Decisions keep the code that they were given, so history stays as it was."""

from django.utils.translation import gettext_lazy as _

from petitions.administration.configuration import changes_configuration
from petitions.lib.errors import Conflict, Refusal
from petitions.lib.names import name_key
from petitions.office import audit
from petitions.office.models import Area, User
from petitions.records import secrecy
from petitions.records.models import Petition, State
from petitions.routing.models import Rule
from petitions.suggestions import scoring

ADDED = audit.action("area.added", _("Added an area"))
CHANGED = audit.action("area.changed", _("Changed an area"))
MERGED = audit.action("area.merged", _("Merged two areas"))
RETIRED = audit.action("area.retired", _("Retired an area"))
RESTORED = audit.action("area.restored", _("Restored an area"))


@changes_configuration
def save_area(user: User, area: Area) -> None:
    areas = Area.objects.in_bulk()
    for other in areas.values():
        if other != area and name_key(other.name) == name_key(area.name):
            raise Refusal(_("The area %(code)s already has this name.") % {"code": other.code})
    if area._state.adding:
        audit.save(user, ADDED, area)
        return
    stored = areas[area.code]
    area.retired, area.merged_into_id = stored.retired, stored.merged_into_id  # `area` was loaded before the lock
    if name_key(stored.name) not in map(name_key, [area.name, *area.synonyms.splitlines()]):
        # Spreadsheets will go on using the old name.
        area.synonyms = f"{area.synonyms}\n{stored.name}".strip()
    audit.save(user, CHANGED, area)
    if area.secret and not stored.secret:
        secrecy.flag_by_area(Petition.objects.all())


@changes_configuration
def retire(user: User, code: str) -> None:
    """Its rules are kept, idle, in case it is restored."""
    area = Area.objects.get(pk=code)
    if area.retired:
        raise Conflict(_("Nothing was saved: %(area)s was already retired.") % {"area": area})
    if not Area.objects.active().exclude(pk=code).exists():
        raise Refusal(_("The office needs at least one area."))
    _set_retired(area, True)
    audit.record(user, RETIRED, subject=area.name)


def made_secret_by_merge(area: Area, target: Area) -> Area | None:
    """The one whose petitions would become secret."""
    return None if area.secret == target.secret else target if area.secret else area


@changes_configuration
def merge(user: User, code: str, into: str) -> None:
    """`into` will stand for both. It takes on the other's safeguards, and its rules where it has none."""
    areas = Area.objects.in_bulk()
    area, target = areas[code], areas[into]
    if area.merged_into_id:
        raise Conflict(_("This area was already merged into %(area)s.") % {"area": area.merged_into})
    if target == area or target.retired:
        raise Refusal(_("Choose another area that is in use."))
    Area.objects.filter(merged_into=area).update(merged_into=target)
    area.merged_into = target
    _set_retired(area, True)
    target.secret |= area.secret
    target.protected |= area.protected
    audit.save(user, CHANGED, target)
    if target.secret:
        secrecy.flag_by_area(Petition.objects.all())
    # Moving a rule beside one of the target's would start a draw that nobody asked for.
    covered = Rule.objects.filter(area=target).values("comarca")
    moved = Rule.objects.filter(area=area).exclude(comarca__in=covered).update(area=target)
    audit.record(user, MERGED, subject=f"{area} → {target}", rules=moved)


@changes_configuration
def restore(user: User, code: str) -> None:
    area = Area.objects.get(pk=code)
    if not area.retired:
        raise Conflict(_("Nothing was saved: %(area)s was already in use.") % {"area": area})
    area.merged_into = None
    _set_retired(area, False)
    audit.record(user, RESTORED, subject=area.name)


def _set_retired(area: Area, retired: bool) -> None:
    area.retired = retired
    area.save()
    scoring.rescore(Petition.objects.filter(state=State.WAITING))

"""Changing the list of areas. Decisions keep the code that they were given, so history stays as it was."""

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Refusal
from petitions.lib.names import key_of
from petitions.office import audit
from petitions.office.models import Area, Role, User
from petitions.privacy import secrecy
from petitions.records.models import Petition, State
from petitions.routing.models import Rule

ADDED = audit.action("area.added", _("Added an area"))
CHANGED = audit.action("area.changed", _("Changed an area"))
MERGED = audit.action("area.merged", _("Merged two areas"))
RETIRED = audit.action("area.retired", _("Retired an area"))
RESTORED = audit.action("area.restored", _("Restored an area"))


@transaction.atomic
def save_area(user: User, area: Area) -> None:
    user.require(Role.ADMINISTRATOR)
    for other in Area.objects.exclude(pk=area.pk):
        if key_of(other.name) == key_of(area.name):
            raise Refusal(gettext("The area %(code)s already has this name.") % {"code": other.code})
    if area._state.adding:
        audit.save(user, ADDED, area)
        return
    stored = Area.objects.get(pk=area.pk)
    if key_of(stored.name) not in map(key_of, [area.name, *area.synonyms.splitlines()]):
        # Spreadsheets will go on using the old name.
        area.synonyms = f"{area.synonyms}\n{stored.name}".strip()
    audit.save(user, CHANGED, area)
    if area.secret and not stored.secret:
        secrecy.flag_by_area(Petition.objects.all())


@transaction.atomic
def retire(user: User, code: str) -> None:
    """Its rules are kept, idle, in case it is restored."""
    user.require(Role.ADMINISTRATOR)
    area = _lock_all()[code]
    if area.retired:
        return
    if not Area.objects.active().exclude(pk=code).exists():
        raise Refusal(gettext("The office needs at least one area."))
    _withdraw(area)
    audit.record(user, RETIRED, subject=area.name)


@transaction.atomic
def merge(user: User, code: str, into: str) -> None:
    """`into` will stand for both. It takes on the other's safeguards, and its rules where it has none."""
    user.require(Role.ADMINISTRATOR)
    areas = _lock_all()
    area, heir = areas[code], areas[into]
    if area.merged_into_id == into:
        return
    if area.merged_into_id:
        raise Refusal(gettext("This area was already merged into %(area)s.") % {"area": area.merged_into})
    if heir == area or heir.retired:
        raise Refusal(gettext("Choose another area that is in use."))
    Area.objects.filter(merged_into=area).update(merged_into=heir)
    area.merged_into = heir
    _withdraw(area)
    heir.secret |= area.secret
    heir.protected |= area.protected
    audit.save(user, CHANGED, heir)
    if heir.secret:
        secrecy.flag_by_area(Petition.objects.all())
    # Moving a rule beside one of the heir's would start a draw that nobody asked for.
    covered = Rule.objects.filter(area=heir).values("comarca")
    moved = Rule.objects.filter(area=area).exclude(comarca__in=covered).update(area=heir)
    audit.record(user, MERGED, subject=f"{area} → {heir}", rules=moved)


@transaction.atomic
def restore(user: User, code: str) -> None:
    user.require(Role.ADMINISTRATOR)
    area = _lock_all()[code]
    if area.retired:
        area.retired, area.merged_into = False, None
        area.save()
        _score_again()
        audit.record(user, RESTORED, subject=area.name)


def _lock_all() -> dict[str, Area]:
    """Two merges at once could otherwise form a loop."""
    return {area.code: area for area in Area.objects.select_for_update().order_by("pk")}


def _withdraw(area: Area) -> None:
    area.retired = True
    area.save()
    Petition.objects.filter(state=State.WAITING, suggested_area=area).update(suggested_area=None)
    _score_again()


def _score_again() -> None:
    Petition.objects.filter(state=State.WAITING, scored=True).update(scored=False)

"""The audit trail, and "who saw this?". Neither shows anything of what a petition says."""

from datetime import date
from typing import Any, NamedTuple

import django_filters as filters
from django.contrib import messages
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Count, Max, Min, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.office import audit
from petitions.office.models import Area, AuditEntry, User
from petitions.privacy import disclosure
from petitions.records import history, secrecy
from petitions.records.filters import DayFilter
from petitions.records.models import Exclusion, Identity, Petition
from petitions.records.search import by_number
from petitions.web.administration.audit_details import describe
from petitions.web.forms import search_text
from petitions.web.permissions import MANAGEMENT, StaffRequest

TRACED = audit.action("trail.traced", _("Checked who saw it"))

PAGE_SIZE = 100

_DISCLOSURES = (secrecy.REVEALED, disclosure.DISCLOSED)  # stored as "petition." actions, but they are reads
_READS = Q(action__startswith="read.") | Q(action__in=_DISCLOSURES)
_KINDS = {
    "reads": (_("Any read or export"), _READS),
    "changes": (_("Any change to a petition"), Q(action__startswith="petition.") & ~_READS),
    "office": (_("Anything not about one petition"), Q(petition_id=None)),
}


class Row(NamedTuple):
    entry: AuditEntry
    what: str
    petition: Petition | None
    details: list[str]


def _actions() -> list[tuple[Any, Any]]:
    kinds = [(kind, label) for kind, (label, _condition) in _KINDS.items()]
    return [*kinds, (_("One action"), sorted(audit.labels().items(), key=lambda pair: pair[1]))]


_YEARS = [
    MinValueValidator(date(2000, 1, 1), _("Check the year.")),
    MaxValueValidator(date(2999, 1, 1), _("Check the year.")),
]


class TrailFilter(filters.FilterSet):
    user = filters.ModelChoiceFilter(queryset=User.objects.all(), label=_("Who"), empty_label=_("Anyone"))
    action = filters.ChoiceFilter(label=_("What"), choices=_actions, method="by_action", empty_label=_("Any"))
    since = DayFilter("created", "gte", label=_("From"), validators=_YEARS)
    until = DayFilter("created", "lte", label=_("To"), validators=_YEARS)

    def by_action(self, entries: QuerySet[AuditEntry], name: str, action: str) -> QuerySet[AuditEntry]:
        return entries.filter(_KINDS[action][1] if action in _KINDS else Q(action=action))


def trail(request: StaffRequest) -> HttpResponse:
    hidden = Exclusion.objects.filter(user=request.user, released=False).values_list("petition", flat=True)
    chosen = TrailFilter(request.GET, AuditEntry.objects.exclude(petition_id__in=hidden))
    entries, older = _page(request, chosen.qs if chosen.is_valid() else chosen.qs.none())
    # Which petition an entry is about would tell that it is secret, or whose withheld identity it holds.
    unrestricted = Petition.objects.filter(secret=False).exclude(identity=Identity.WITHHELD).only("created")
    petitions = unrestricted.in_bulk({entry.petition_id for entry in entries} - {None})
    codes = {entry.details.get("area") for entry in entries if entry.petition_id is None}
    areas = dict(Area.objects.filter(pk__in=codes - {None}).values_list("code", "name"))
    lines = [
        Row(entry, audit.label(entry.action), None, describe(entry.details, areas))
        if entry.petition_id is None
        else Row(entry, audit.label(entry.action), petitions.get(entry.petition_id), [])
        for entry in entries
    ]
    return render(request, "administration/trail.html", {"form": chosen.form, "lines": lines, "older": older})


def find_protocol(request: StaffRequest) -> HttpResponse:
    number = search_text(request, "protocol")
    if (
        pk := Petition.objects.known_to(request.user)
        .filter(by_number(number))
        .values_list("pk", flat=True)
        .first()
    ):
        return redirect("petition_readers", pk)
    messages.error(request, gettext("No petition has this number."))
    return redirect("audit")


def readers(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    readable = Petition.objects.visible_to(user)
    petition = get_object_or_404(
        Petition.objects.known_to(user) if user.has_role(*MANAGEMENT) else readable, pk=pk
    )
    audit.record(user, TRACED, pk)
    may_read = readable.filter(pk=pk).exists()
    of_petition = AuditEntry.objects.filter(petition_id=pk)
    entries, older = _page(request, of_petition)

    def what(action: str) -> str:
        hidden = petition.secret and not may_read and action.startswith("petition.") and action not in _DISCLOSURES
        return gettext("Changed the record") if hidden else audit.label(action)

    listed = Q(action=history.LISTED)
    people = (
        of_petition.filter(_READS)
        .values("user", "user__name")
        .annotate(first=Min("created"), last=Max("created"))
        .annotate(listed=Count("pk", filter=listed), opened=Count("pk", filter=~listed))
        .order_by("-last")
    )
    context = {
        "protocol": petition.protocol,
        "link": petition.get_absolute_url() if may_read else None,
        "people": people,
        "lines": [Row(entry, what(entry.action), None, []) for entry in entries],
        "older": older,
    }
    return render(request, "administration/readers.html", context)


def _page(request: StaffRequest, entries: QuerySet[AuditEntry]) -> tuple[list[AuditEntry], int | None]:
    """Newest first, and where the next page starts. Counting pages would read the whole trail."""
    before = request.GET.get("before", "")
    if before.isdecimal() and len(before) < 19:
        entries = entries.filter(pk__lt=int(before))
    found = list(entries.select_related("user").order_by("-pk")[: PAGE_SIZE + 1])
    return found[:PAGE_SIZE], found[PAGE_SIZE - 1].pk if len(found) > PAGE_SIZE else None

"""Petitions on their way: to this person's units, from them, or to an outside body."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from petitions.handoff.models import UNDER_WAY, Dossier, Status
from petitions.inbox import receiving
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import Role, User
from petitions.records import history
from petitions.records.models import Petition
from petitions.routing.models import Forwarding
from petitions.web.forms import cleaned
from petitions.web.pagination import capped_count, page_of
from petitions.web.permissions import StaffRequest
from petitions.web.petitions.actions import ACTIONS

TABS = {
    "incoming": (_("To receive"), receiving.incoming),
    "unnumbered": (_("Received, with no number"), receiving.unnumbered),
    "outside": (_("To hand to an outside body"), receiving.to_hand_off),
    "sent": (_("Sent, not yet received"), receiving.outgoing),
}
PAGE_SIZE = 100  # and so the most that are acted on at once
DIALOGS = ("receive", "return")


class SeenForm(forms.Form):
    seen = forms.DateTimeField(required=False)


def inbox(request: StaffRequest) -> HttpResponse:
    context = _tabs(request) | {"seen": timezone.now().isoformat()}
    user, current = request.user, context["current"]
    page = page_of(request, TABS[current][1](user).order_by("-urgent", "due", "pk"), PAGE_SIZE)
    ids = [petition.pk for petition in page.petitions]
    trips = Forwarding.objects.filter(petition__in=ids).select_related("origin", "sent_by", "petition")
    trips = trips.only("origin__name", "sent_by__name", "sent_by__username", "sent", "petition__external_id")
    last_trip = {trip.petition_id: trip for trip in trips.order_by("pk")}
    last_mail = {}
    if current == "outside":
        mails = Dossier.objects.filter(petition__in=ids).exclude(address="").order_by("pk")
        last_mail = {mail.forwarding_id: mail for mail in mails.only("forwarding", "status", "error")}
    if current in ("incoming", "outside"):  # a failure is also told where people arrive
        context |= _mail_counts(user) | {"mail_is_set_up": settings.MAIL_IS_SET_UP}
    context |= {
        "page": page,
        "rows": [
            (each, trip := last_trip.get(each.pk), trip and last_mail.get(trip.pk)) for each in page.petitions
        ],
        "can_act": current != "sent" and (current != "incoming" or user.has_role(Role.PROSECUTOR)),
    }
    return render(request, "petitions/inbox.html", context)


def preview(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    petition = Petition.objects.visible_to(user).select_related("area").filter(pk=pk).first()
    context: dict[str, Any] = {"petition": petition}
    if petition:
        audit.record(user, history.OPENED, pk)
        context["notes"] = petition.notes.select_related("entry__user").order_by("pk")
        if user.has_role(Role.PROSECUTOR) and receiving.incoming(user).contains(petition):
            context["dialogs"] = [
                (name, ACTIONS[name], ACTIONS[name].form_class(auto_id=f"{name}-%s")) for name in DIALOGS
            ]
    return render(request, "handoff/preview.html", context)


def mail_progress(request: StaffRequest) -> HttpResponse:
    counts = _mail_counts(request.user)
    if not counts["mails_under_way"]:
        return HttpResponseClientRefresh()
    return render(request, "petitions/inbox.html#mails", counts | {"current": "outside"})


def receive(request: StaffRequest) -> HttpResponse:
    user, data, seen = request.user, request.POST, _seen(request)
    done, problems = act_on_each(
        user,
        ids_in(data, "petition"),
        lambda pk: receiving.acknowledge(user, pk, external_id=_number(data, pk), seen=seen),
    )
    message = ngettext("%(count)s petition received.", "%(count)s petitions received.", len(done))
    return _outcome(request, done, message % {"count": len(done)}, problems)


def record_numbers(request: StaffRequest) -> HttpResponse:
    user, data = request.user, request.POST
    done, problems = act_on_each(
        user, ids_in(data, "petition"), lambda pk: receiving.record_number(user, pk, _number(data, pk))
    )
    message = ngettext("%(count)s number recorded.", "%(count)s numbers recorded.", len(done))
    return _outcome(request, done, message % {"count": len(done)}, problems)


def record_hand_offs(request: StaffRequest) -> HttpResponse:
    user, seen = request.user, _seen(request)
    done, problems = act_on_each(
        user, ids_in(request.POST, "petition"), lambda pk: receiving.record_hand_off(user, pk, seen=seen)
    )
    message = ngettext("%(count)s hand-off recorded.", "%(count)s hand-offs recorded.", len(done))
    return _outcome(request, done, message % {"count": len(done)}, problems)


def answer_dialog(request: StaffRequest, pk: int, name: str) -> HttpResponse:
    """As on the petition's own page, but staying in the list."""
    action = ACTIONS[name]
    action.service(request.user, pk, **cleaned(action.form_class, request.POST))
    return _outcome(request, [pk], action.done, [])


def act_on_each(user: User, ids: Iterable[int], act: Callable[[int], Any]) -> tuple[list[int], list[str]]:
    """The petitions that were done, and why the others were not. One refusal does not hold up the rest."""
    readable = Petition.objects.visible_to(user).only("created").in_bulk(ids := list(ids))
    gone = gettext("This is no longer within your reach: someone may have moved or recalled it.")
    done, problems = [], []
    for pk in ids:
        try:
            if pk not in readable:
                raise Http404
            act(pk)
            done.append(pk)
        except Refusal as refusal:
            problems.append(f"{readable[pk]}: {refusal}")
        except Http404:
            problems.append(gone)
    return done, list(dict.fromkeys(problems))


def ids_in(data: QueryDict, name: str) -> list[int]:
    ids = dict.fromkeys(int(each) for each in data.getlist(name) if each.isdecimal() and len(each) < 18)
    if len(ids) > PAGE_SIZE:
        raise Refusal(gettext("Choose up to %(limit)s petitions at a time.") % {"limit": PAGE_SIZE})
    return list(ids)


def url_of(tab: str) -> str:
    return reverse("inbox", query={"tab": tab})


def _seen(request: StaffRequest) -> datetime:
    """When the list was made. A request that does not say answers no alert."""
    return cleaned(SeenForm, request.POST)["seen"] or datetime(2000, 1, 1, tzinfo=UTC)


def _number(data: QueryDict, pk: int) -> str:
    return data.get(f"number-{pk}", "")


def _outcome(request: StaffRequest, done: list[int], message: str, problems: list[str]) -> HttpResponse:
    """The other rows stay as they are, with whatever was ticked or typed in them."""
    context = _tabs(request) | {"done": done, "message": message, "problems": problems}
    response = render(request, "petitions/inbox.html#outcome", context)
    return trigger_client_event(response, "answered", after="receive")  # which refreshes the alerts on the page


def _tabs(request: StaffRequest) -> dict[str, Any]:
    """Numbering is optional, so its tab has no count to nag with."""
    tabs = [
        (name, label, "" if name == "unnumbered" else capped_count(petitions_of(request.user)))
        for name, (label, petitions_of) in TABS.items()
    ]
    return {"current": request.GET["tab"] if request.GET.get("tab") in TABS else "incoming", "tabs": tabs}


def _mail_counts(user: User) -> dict[str, Any]:
    mails = Dossier.objects.exclude(address="")
    latest = mails.filter(~Exists(mails.filter(petition=OuterRef("petition"), pk__gt=OuterRef("pk"))))
    own = latest.filter(petition__in=receiving.to_hand_off(user), forwarding__status=Forwarding.Status.SENT)
    return own.aggregate(
        mails_under_way=Count("pk", filter=Q(status__in=UNDER_WAY)),
        mails_delayed=Count("pk", filter=Q(status__in=UNDER_WAY) & ~Q(error="")),
        mails_failed=Count("pk", filter=Q(status__in=[Status.FAILED, Status.UNCERTAIN])),
    )

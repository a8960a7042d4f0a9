"""Petitions on their way: to this person's units, from them, or to an outside body."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from petitions.inbox import receiving
from petitions.web.pagination import capped_count, page_of
from petitions.web.permissions import StaffRequest

TABS = {
    "incoming": (_("To receive"), receiving.incoming),
    "outside": (_("To hand to an outside body"), receiving.to_hand_off),
    "sent": (_("Sent, not yet received"), receiving.outgoing),
}


def inbox(request: StaffRequest) -> HttpResponse:
    current = request.GET["tab"] if request.GET.get("tab") in TABS else "incoming"
    lists = {name: petitions_of(request.user) for name, (_, petitions_of) in TABS.items()}
    context = {
        "current": current,
        "tabs": [(name, label, capped_count(lists[name])) for name, (label, _) in TABS.items()],
        "page": page_of(request, lists[current].order_by("-urgent", "due", "pk")),
    }
    return render(request, "petitions/inbox.html", context)

"""One petition with its history, and covering or revealing what identifies the petitioner."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from petitions.office import audit
from petitions.office.models import Area
from petitions.privacy import secrecy, withholding
from petitions.records import history, states
from petitions.records.events import describe
from petitions.records.models import Petition
from petitions.review import decisions
from petitions.web.advice import advice_on
from petitions.web.permissions import StaffRequest
from petitions.web.petitions import actions
from petitions.web.shortcuts import success
from petitions.web.splitting.views import links_of

SECRECY_ACTIONS = ("secret", "not-secret")  # listed apart from the others


def detail(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    visible = Petition.objects.visible_to(user).select_related("area", "clerk_area", "unit", "destination")
    petition = get_object_or_404(visible, pk=pk)
    answers_for_it = Petition.objects.decidable_by(user).filter(pk=pk).exists()
    areas = Area.objects.in_bulk()
    audit.record(user, history.OPENED, pk)
    context = advice_on(user, petition) | {
        "answers_for_it": answers_for_it,
        "actions": actions.offered(user, petition, answers_for_it=answers_for_it),
        "secrecy_actions": SECRECY_ACTIONS,
        "undoable": decisions.undoable(petition) if answers_for_it else None,
        "secondary_areas": [areas[code] for code in petition.secondary_areas if code in areas],
        "events": [describe(entry, areas) for entry in history.events(petition)],
        "covered_by_hand": withholding.covered_by_hand(petition) if user.is_prosecutor else [],
        "may_split": answers_for_it and petition.state in states.SPLITTABLE and not petition.redacted,
        **links_of(user, petition),
    }
    return render(request, "petitions/detail.html", context)


def reveal(request: StaffRequest, pk: int) -> HttpResponse:
    petition = secrecy.reveal_identity(request.user, pk, request.POST.get("reason", ""))
    notes = [note.text for note in petition.notes.order_by("pk") if petition.readable(note.text) != note.text]
    return render(request, "petitions/covering.html#revealed", {"petition": petition, "notes": notes})


def cover(request: StaffRequest, pk: int) -> HttpResponse:
    withholding.cover(request.user, pk, request.POST.get("passage", ""))
    return success(request, _("Passage covered."), "petition", pk)


def uncover(request: StaffRequest, pk: int) -> HttpResponse:
    withholding.uncover(request.user, pk, request.POST.get("key", ""), request.POST.get("reason", ""))
    return success(request, _("The passage is no longer covered by hand."), "petition", pk)

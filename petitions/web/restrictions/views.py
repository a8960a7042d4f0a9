"""From whom a petition is hidden, and the acts that change it."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _

from petitions.office import audit
from petitions.office.mentions import Staff
from petitions.office.models import User
from petitions.records import history
from petitions.records.models import Exclusion, Petition
from petitions.routing import restriction
from petitions.web.forms import Checkboxes, cleaned
from petitions.web.pagination import page_of
from petitions.web.permissions import StaffRequest
from petitions.web.petitions.actions import text_field
from petitions.web.shortcuts import back_to_petition, success


class RecusalForm(forms.Form):
    reason = text_field(_("Reason, if you wish to give one"), required=False)


class MarkForm(forms.Form):
    person = forms.ModelChoiceField(User.objects.people(), label=_("About whom"), empty_label="–")
    note = text_field(_("Note"), required=False)


class ReasonForm(forms.Form):
    reason = text_field(_("Reason"))


class ReleaseForm(ReasonForm):
    people = Checkboxes(User.objects.all(), error_messages={"required": _("Tick whom to release.")})


def _quote(passage: str, text: str) -> str:
    """Where the passage was cut, an ellipsis replaces what may be half a word."""
    start = "" if text.startswith(passage) else "…"
    end = "" if text.endswith(passage) else "…"
    return start + " ".join(passage.split()[len(start) : -1 if end else None]) + end


def of_petition(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    petition = get_object_or_404(Petition.objects.visible_to(user), pk=pk)
    audit.record(user, history.OPENED, pk)
    in_force = list(petition.exclusions.filter(released=False).select_related("user").order_by("pk"))
    passages = restriction.passages_naming(Staff(each.user for each in in_force), petition.readable_text)
    text = " ".join(petition.readable_text.split())
    context = {
        "petition": petition,
        "excluded": [(each, [_quote(p, text) for p in passages.get(each.user_id, [])[:2]]) for each in in_force],
        "is_unchecked": any(each.ground == Exclusion.Ground.NAMED for each in in_force),
        "may_release": Petition.objects.decidable_by(user).filter(pk=pk).exists(),
        "from_queue": "fila" in request.GET,
        "recusal_form": RecusalForm(auto_id="recusal-%s"),
        "mark_form": MarkForm(auto_id="mark-%s"),
        "release_form": ReasonForm(auto_id="release-%s"),
    }
    return render(request, "restrictions/petition.html", context)


def recuse(request: StaffRequest, pk: int) -> HttpResponse:
    restriction.recuse(request.user, pk, **cleaned(RecusalForm, request.POST))
    return _done(request, pk, _("Your recusal was recorded, and the petition is now hidden from you."))


def mark(request: StaffRequest, pk: int) -> HttpResponse:
    restriction.mark(request.user, pk, **cleaned(MarkForm, request.POST))
    return _done(request, pk, _("The petition is now restricted, and hidden from that person."))


def release(request: StaffRequest, pk: int) -> HttpResponse:
    values = cleaned(ReleaseForm, request.POST)
    restriction.release(request.user, pk, [person.pk for person in values["people"]], values["reason"])
    return _done(request, pk, _("Released."))


def uphold(request: StaffRequest, pk: int) -> HttpResponse:
    restriction.uphold(request.user, pk)
    return _done(request, pk, _("The restriction stays."))


def to_check(request: StaffRequest) -> HttpResponse:
    page = page_of(request, restriction.to_check(request.user).order_by("-urgent", "received", "pk"))
    return render(request, "restrictions/to_check.html", {"page": page})


def _done(request: StaffRequest, pk: int, message: Any) -> HttpResponse:
    """Any of these acts can leave the person unable to read the petition."""
    if "fila" in request.GET:
        return success(request, message, "queue" if request.user.is_prosecutor else "prepare")
    return back_to_petition(request, pk, message)

"""What can be done from a petition's page: each is a button, a small form and one service call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from petitions.inbox import receiving
from petitions.office.models import Area, Unit, User
from petitions.privacy import secrecy
from petitions.records import history
from petitions.records.models import Petition, State
from petitions.records.models.notes import MAX_NOTE
from petitions.review import decisions
from petitions.routing import deadlines
from petitions.screening import urgency
from petitions.web.forms import cleaned, lines
from petitions.web.guards import READERS, StaffRequest, for_roles


@dataclass
class Action:
    label: Any
    done: Any
    service: Callable[..., Any]  # takes the user, the petition's id and the fields by name
    fields: dict[str, forms.Field] = field(default_factory=dict)
    primary: bool = False

    @property
    def form_class(self) -> type[forms.Form]:
        return type("ActionForm", (forms.Form,), dict(self.fields))


def writing(label: Any, *, required: bool = True) -> forms.Field:
    missing = {"required": _("Write a few words first.")}
    return forms.CharField(
        label=label, max_length=MAX_NOTE, required=required, widget=lines(3), error_messages=missing
    )


_right_area = forms.ModelChoiceField(
    Area.objects.active(), label=_("If the area is wrong, the right one"), required=False, empty_label="–"
)
_destination = forms.ModelChoiceField(Unit.objects.filter(active=True), label=_("Destination"))

ACTIONS = {
    "receive": Action(_("Receive"), _("Petition received."), receiving.acknowledge, {"area": _right_area}, True),
    "hand-off": Action(
        _("Record the hand-off"),
        _("Hand-off recorded."),
        receiving.record_hand_off,
        {"note": writing(_("How it was delivered"), required=False)},
        True,
    ),
    "return": Action(
        _("Return to the sender"),
        _("Petition returned."),
        receiving.send_back,
        {"reason": writing(_("Reason")), "area": _right_area},
    ),
    "forward": Action(
        _("Forward to another unit"),
        _("Petition forwarded."),
        decisions.forward_by_hand,
        {"unit": _destination, "reason": writing(_("Reason"))},
    ),
    "extend": Action(
        _("Extend the deadline"),
        _("Deadline extended."),
        deadlines.extend,
        {"days": forms.IntegerField(label=_("Days"), min_value=1), "reason": writing(_("Reason"))},
    ),
    "note": Action(_("Add a note"), _("Note added."), history.add_note, {"text": writing(_("Note"))}),
    "urgent": Action(_("Mark as urgent"), _("Marked as urgent."), urgency.raise_urgency),
    "not-urgent": Action(
        _("Remove the urgency"), _("Urgency removed."), urgency.lower_urgency, {"reason": writing(_("Reason"))}
    ),
    "secret": Action(_("Make secret"), _("The petition is now secret."), secrecy.impose_secrecy),
    "not-secret": Action(
        _("Lift the secrecy"), _("Secrecy lifted."), secrecy.lift_secrecy, {"reason": writing(_("Reason"))}
    ),
}


def offered(user: User, petition: Petition, *, answers_for_it: bool) -> list[dict[str, Any]]:
    """The actions worth a button. The services check again, because the page may be stale."""
    travelling = petition.state == State.FORWARDED
    arriving = travelling and user.is_prosecutor and petition.destination_id in user.unit_ids
    applies = {
        "receive": arriving,
        "hand-off": travelling and receiving.to_hand_off(user).filter(pk=petition.pk).exists(),
        "return": arriving,
        "forward": answers_for_it and petition.state in decisions.FORWARDABLE,
        "extend": answers_for_it and petition.is_open and not petition.extended,
        "note": True,
        "urgent": petition.is_open and not petition.urgent,
        "not-urgent": user.is_prosecutor and petition.urgent,
        "secret": not petition.secret,
        "not-secret": answers_for_it and petition.secret,
    }
    return [
        {"name": name, "action": action, "form": action.form_class(auto_id=f"{name}-%s")}
        for name, action in ACTIONS.items()
        if applies[name]
    ]


@for_roles(*READERS)
@require_POST
def act(request: StaffRequest, pk: int, name: str) -> HttpResponse:
    if (action := ACTIONS.get(name)) is None:
        raise Http404
    action.service(request.user, pk, **cleaned(action.form_class, request.POST))
    messages.success(request, action.done)
    # Returning a petition, or making it secret, can take it out of the person's sight.
    return redirect(Petition.objects.visible_to(request.user).filter(pk=pk).first() or "home")


urlpatterns = [path("atendimentos/<int:pk>/acoes/<slug:name>/", act, name="act")]

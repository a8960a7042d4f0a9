"""What can be done from a petition's page: each is a button, a small form and one service call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.inbox import receiving
from petitions.learning.labels import repair
from petitions.lib.errors import Refusal
from petitions.office.models import Area, Unit, User
from petitions.privacy import secrecy
from petitions.records import deadlines, history, states
from petitions.records.models import Outcome, Petition, State
from petitions.records.models.notes import MAX_NOTE
from petitions.review import decisions
from petitions.screening import urgency
from petitions.web.forms import DateInput, cleaned, textarea
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import back_to_petition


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


def text_field(label: Any, *, required: bool = True) -> forms.Field:
    missing = {"required": _("Write a few words first.")}
    return forms.CharField(
        label=label, max_length=MAX_NOTE, required=required, widget=textarea(3), error_messages=missing
    )


_reason = text_field(_("Reason"))
_right_area = forms.ModelChoiceField(
    Area.objects.active(), label=_("If the area is wrong, the right one"), required=False, empty_label="–"
)
_number = forms.CharField(
    label=_("number in the official system"), max_length=receiving.MAX_NUMBER, required=False
)
_seen = forms.DateTimeField(required=False, widget=forms.HiddenInput, initial=lambda: timezone.now().isoformat())
_destination = forms.ModelChoiceField(Unit.objects.filter(active=True), label=_("Destination"))

ACTIONS = {
    "receive": Action(
        _("Receive"),
        _("Petition received."),
        receiving.acknowledge,
        {"area": _right_area, "external_id": _number, "seen": _seen},
        True,
    ),
    "hand-off": Action(
        _("Record the hand-off"),
        _("Hand-off recorded."),
        receiving.record_hand_off,
        {"note": text_field(_("How it was delivered"), required=False), "seen": _seen},
        True,
    ),
    "undo-hand-off": Action(
        _("Undo the hand-off"), _("Hand-off undone."), receiving.undo_hand_off, {"reason": _reason}
    ),
    "return": Action(
        _("Return to the sender"),
        _("Petition returned."),
        receiving.return_to_sender,
        {"reason": _reason, "area": _right_area},
    ),
    "forward": Action(
        _("Forward to another unit"),
        _("Petition forwarded."),
        decisions.forward_by_hand,
        {"unit": _destination, "reason": _reason},
    ),
    "extend": Action(
        _("Extend the deadline"),
        _("Deadline extended."),
        deadlines.extend,
        {"until": forms.DateField(label=_("New deadline"), widget=DateInput), "reason": _reason},
    ),
    "correct-area": Action(
        _("Correct the area"),
        _("Area corrected."),
        receiving.correct_area,
        {"area": forms.ModelChoiceField(Area.objects.active(), label=_("Area"))},
    ),
    "relabel": Action(
        _("Correct the area"),
        _("Area corrected."),
        repair.correct,
        {
            "area": forms.ModelChoiceField(
                Area.objects.active(), label=_("Area"), required=False, empty_label="–"
            ),
            "outcome": forms.TypedChoiceField(
                label=_("Or close without an area"),
                choices=[("", "–"), *Outcome.choices],
                coerce=Outcome,
                required=False,
                empty_value=None,
            ),
        },
    ),
    "note": Action(_("Add a note"), _("Note added."), history.add_note, {"text": text_field(_("Note"))}),
    "urgent": Action(_("Mark as urgent"), _("Marked as urgent."), urgency.raise_urgency),
    "not-urgent": Action(
        _("Remove the urgency"), _("Urgency removed."), urgency.lower_urgency, {"reason": _reason}
    ),
    "secret": Action(_("Make secret"), _("The petition is now secret."), secrecy.impose_secrecy),
    "not-secret": Action(_("Lift the secrecy"), _("Secrecy lifted."), secrecy.lift_secrecy, {"reason": _reason}),
}


def offered(user: User, petition: Petition, *, answers_for_it: bool) -> list[dict[str, Any]]:
    """The actions to show a button for. The services check again, because the page may be stale."""
    forwarded = petition.state == State.FORWARDED
    try:
        extension = deadlines.extension_range(petition) if answers_for_it else None
    except Refusal:
        extension = None
    arriving = forwarded and user.is_prosecutor and petition.destination_id in user.unit_ids
    applies = {
        "receive": arriving,
        "hand-off": forwarded and receiving.to_hand_off(user).filter(pk=petition.pk).exists(),
        "undo-hand-off": petition.state == State.REFERRED
        and petition.unit_id in user.unit_ids
        and not petition.redacted,
        "return": arriving,
        "forward": answers_for_it and petition.state in states.FORWARDABLE,
        "extend": extension is not None,
        "correct-area": answers_for_it and petition.state == State.RECEIVED,
        "relabel": answers_for_it and petition.state == State.HISTORY and not petition.redacted,
        "note": True,
        "urgent": petition.is_open and not petition.urgent,
        "not-urgent": user.is_prosecutor and petition.urgent,
        "secret": not petition.secret or petition.secret_until_screened,
        "not-secret": answers_for_it and petition.secret and not petition.secret_until_screened,
    }
    shown = {name: action.form_class(auto_id=f"{name}-%s") for name, action in ACTIONS.items() if applies[name]}
    if extension:
        until, (first, last) = shown["extend"].fields["until"], extension
        until.help_text = deadlines.describe_range(first, last)
        until.initial = last
        until.widget.attrs |= {"min": first.isoformat(), "max": last.isoformat()}
    return [{"name": name, "action": ACTIONS[name], "form": form} for name, form in shown.items()]


def act(request: StaffRequest, pk: int, name: str, actions: dict[str, Action] = ACTIONS) -> HttpResponse:
    if (action := actions.get(name)) is None:
        raise Http404
    action.service(request.user, pk, **cleaned(action.form_class, request.POST))
    return back_to_petition(request, pk, action.done)

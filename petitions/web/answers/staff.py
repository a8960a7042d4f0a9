"""For staff: the panel on a petition's page, its actions, printing, and the list of what is owed."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.answers import (
    acknowledgement,
    appeals,
    codes,
    details,
    following,
    notices,
    replies,
    safety,
    wording,
)
from petitions.answers.models import BY_STAFF, GREETINGS, AnswerSettings, Kind, Status
from petitions.lib.errors import Conflict
from petitions.office import audit
from petitions.office.models import Office, User
from petitions.records import history
from petitions.records.models import Petition, State
from petitions.web.forms import DateInput, cleaned
from petitions.web.permissions import StaffRequest
from petitions.web.petitions import actions
from petitions.web.petitions.actions import Action, text_field
from petitions.web.queue import validation
from petitions.web.shortcuts import paginate, success

PRINTED = audit.action("read.notice", _("Opened a notice to print it"))
PAGE_SIZE = 50

_question = text_field(_("What should the citizen send?"))
_question.help_text = _("Whoever has the secret code can read this. It is never sent by e-mail.")

ACTIONS = {
    "ask": Action(
        _("Ask for details"),
        _("The petition is waiting for details."),
        details.ask,
        {"question": _question, "until": forms.DateField(label=_("Wait until"), widget=DateInput)},
    ),
    "stop-waiting": Action(_("Stop waiting"), _("The petition is back in the queue."), details.stop_waiting),
    "information": Action(
        _("Record what the citizen added"),
        _("Information recorded."),
        replies.record,
        {"text": text_field(_("What the citizen said"))},
    ),
    "appeal": Action(
        _("Record an appeal"),
        _("Appeal recorded. The petition is back in the queue."),
        appeals.record,
        {
            "text": text_field(_("Why the citizen disagrees")),
            "day": forms.DateField(label=_("It came on"), widget=DateInput, initial=timezone.localdate),
        },
    ),
    "contact": Action(
        _("Record what the citizen said about e-mail"),
        _("Saved."),
        acknowledgement.record_contact,
        {
            "confirmed": forms.BooleanField(label=_("I checked the address with the citizen"), required=False),
            "safe_to_write": forms.BooleanField(
                label=_("The citizen said that writing to it is safe"),
                help_text=_("Without this, a secret petition sends nothing."),
                required=False,
            ),
        },
    ),
}


class AskInQueueForm(ACTIONS["ask"].form_class):  # type: ignore[misc]
    revision = forms.IntegerField(min_value=0, max_value=2**31 - 1, widget=forms.HiddenInput)


class DeliveryForm(forms.Form):
    how = forms.ChoiceField(
        label=_("How"), choices=[(each, each.label) for each in BY_STAFF], widget=forms.RadioSelect
    )
    day = forms.DateField(
        label=_("Day on which the citizen got it"), widget=DateInput, initial=timezone.localdate, required=False
    )


def with_dates[Form: forms.Form](form: Form, petition: Petition) -> Form:
    until, (first, last) = form.fields["until"], details.date_range()
    until.initial = details.usual_date(petition)
    until.help_text = _(
        "The deadline keeps running. The petition returns when the details come, or after this day."
    )
    until.widget.attrs |= {"min": first.isoformat(), "max": last.isoformat()}
    return form


def panel(user: User, petition: Petition, *, answers_for_it: bool) -> dict[str, Any]:
    """The context of `answers/panel.html`. It is empty where the office does not answer."""
    config = AnswerSettings.get()
    if (
        petition.redacted
        or petition.state == State.HISTORY
        or not (config.enabled or petition.state == State.ASKING)
    ):
        return {}
    correspondence = codes.correspondence_of(petition)
    manages = config.enabled and acknowledgement.may_manage(user, petition)
    applies = {
        "ask": answers_for_it and petition.state == State.WAITING and not petition.urgent,
        "stop-waiting": answers_for_it and petition.state == State.ASKING,
        "information": petition.state != State.WITHDRAWN,
        "appeal": petition.state == State.CLOSED,
        "contact": manages and bool(safety.address_of(petition, correspondence)),
    }
    shown = {name: each.form_class(auto_id=f"answer-{name}-%s") for name, each in ACTIONS.items() if applies[name]}
    if "ask" in shown:
        with_dates(shown["ask"], petition)
    if "contact" in shown and correspondence:
        shown["contact"].initial = {name: getattr(correspondence, name) for name in shown["contact"].fields}
        shown["contact"].fields["confirmed"].disabled = correspondence.confirmed
    current = details.open_request(petition) or notices.current(petition)
    return {
        "petition": petition,
        "obstacle": (obstacle := safety.obstacle(petition, correspondence, config)) and obstacle.label,
        "sent": petition.messages.exclude(status=Status.CANCELLED).select_related("unit").order_by("pk"),
        "current": current,
        "is_unwritten": not current and notices.news_of(petition) != notices.UNDECIDED,
        "wait_minutes": not following.is_settled(petition, config) and config.wait_minutes,
        "offers": [{"name": name, "action": ACTIONS[name], "form": form} for name, form in shown.items()],
        "manages": manages,
    }


def act(request: StaffRequest, pk: int, name: str) -> HttpResponse:
    return actions.act(request, pk, name, ACTIONS)


def ask_in_queue(request: StaffRequest, pk: int) -> HttpResponse:
    values = cleaned(AskInQueueForm, request.POST)
    try:
        asked = details.ask(request.user, pk, **values)
    except Conflict as conflict:
        return validation.render_next(request, conflict=conflict, unsaved_note=values["question"])
    return validation.render_next(request, asked=asked)


def new_code(request: StaffRequest, pk: int) -> HttpResponse:
    """The only time that this code shows, so the receipt is the answer to the POST."""
    code = acknowledgement.issue_code(request.user, pk)
    petition = get_object_or_404(Petition.objects.visible_to(request.user), pk=pk)
    context = {"petition": petition, "office": Office.get(), **code_context(code)}
    return render(request, "answers/new_code.html", context)


def code_context(code: str) -> dict[str, str]:
    return {"code": code, "status_link": wording.link_to(wording.STATUS_PATH)}


def prepare(request: StaffRequest, pk: int) -> HttpResponse:
    return redirect("notice", pk, notices.prepare(request.user, pk).pk)


def notice(request: StaffRequest, pk: int, message_id: int) -> HttpResponse:
    petition = get_object_or_404(Petition.objects.visible_to(request.user), pk=pk)
    message = get_object_or_404(petition.messages.exclude(kind__in=GREETINGS), pk=message_id)
    notices.require_holds(message)
    audit.record(request.user, PRINTED, pk)
    context = {
        "petition": petition,
        "message": message,
        "office": Office.get(),
        "text": wording.write(message, AnswerSettings.get()),
        "is_guarded": safety.is_guarded(petition, codes.correspondence_of(petition)),
        "question": petition.readable(message.question) if message.kind == Kind.DETAILS else "",
        "form": DeliveryForm(),
    }
    return render(request, "answers/notice.html", context)


def record_delivery(request: StaffRequest, pk: int, message_id: int) -> HttpResponse:
    notices.record_delivery(request.user, pk, message_id, **cleaned(DeliveryForm, request.POST))
    return success(request, _("Recorded."), "petition", pk)


def send_again(request: StaffRequest, pk: int, message_id: int) -> HttpResponse:
    notices.send_again(request.user, pk, message_id)
    return success(request, _("It will be sent again."), "petition", pk)


def owed(request: StaffRequest) -> HttpResponse:
    user, config = request.user, AnswerSettings.get()
    page = paginate(request, notices.to_deliver(user).select_related("petition"), PAGE_SIZE)
    unread = list(replies.unread(user).select_related("petition").defer("text")[:PAGE_SIZE])
    waiting = Petition.objects.visible_to(user).filter(state=State.ASKING)
    history.log_located(user, [row.petition for row in (*page, *unread)])
    rows = [
        (message, safety.obstacle(message.petition, codes.correspondence_of(message.petition), config))
        for message in page
    ]
    context = {"page": page, "rows": rows, "unread": unread, "waiting": waiting.count(), "enabled": config.enabled}
    return render(request, "answers/owed.html", context)

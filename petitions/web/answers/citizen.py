"""The citizen's pages. They keep no session: each form carries the protocol and the code."""

import math
import time
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from petitions.answers import acknowledgement, appeals, codes, progress, replies, wording
from petitions.answers.models import AnswerSettings
from petitions.intake import attachments
from petitions.lib.errors import Refusal
from petitions.office.actors import CITIZEN
from petitions.portal.submission import store_files
from petitions.records.models import Petition
from petitions.records.validators import MAX_CHARACTERS
from petitions.web.forms import posted, refusal_on, textarea
from petitions.web.portal import floods
from petitions.web.portal.rates import Rate, client_of
from petitions.web.portal.uploads import FilesField

# Wrong codes, by visitor. Many citizens share an address, so past these rates a try waits, and is then checked.
AT_ONE_PROTOCOL = Rate(5, seconds=300, most=1)
AT_ANY = Rate(60, seconds=300, most=1)
WAIT_SECONDS = 15

_TYPED = {"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}


class CodeForm(forms.Form):
    turn = forms.CharField(required=False, widget=forms.HiddenInput)
    code = forms.CharField(
        label=_("Secret code"),
        help_text=_("The 12 letters and numbers that you got with the protocol."),
        max_length=40,
        widget=forms.TextInput(_TYPED),
    )


class EntryForm(CodeForm):
    protocol = forms.CharField(
        label=_("Protocol"), help_text=_("Like 2027-000123."), max_length=40, widget=forms.TextInput(_TYPED)
    )
    field_order = ["protocol", "code"]


class AdditionForm(forms.Form):
    text = forms.CharField(label=_("Your message"), max_length=MAX_CHARACTERS, required=False, widget=textarea(5))
    files = FilesField()  # type: ignore[assignment]


class AppealForm(AdditionForm):
    text = forms.CharField(label=_("Why do you disagree?"), max_length=MAX_CHARACTERS, widget=textarea(5))


def status(request: HttpRequest) -> HttpResponse:
    if not AnswerSettings.get().enabled:
        raise Http404
    entry, origin = EntryForm(posted(request)), None
    if entry.is_valid():
        with refusal_on(entry):
            origin = _petition_for(request, entry, entry.cleaned_data["protocol"])
    if origin is None:
        return render(request, "answers/entry.html", {"form": entry, "unsent": request.POST.get("text", "")})

    context: dict[str, Any] = {"entry": entry.cleaned_data, "origin": origin}
    act, failed = request.POST.get("act"), {}
    part = next((each for each in progress.open_to(origin) if str(each.pk) == request.POST.get("part")), None)
    if act == "new-code" and (correspondence := codes.correspondence_of(origin)):
        context["new_code"] = entry.cleaned_data["code"] = codes.replace(CITIZEN, correspondence)
    elif act in ("add", "appeal"):
        part = part or origin  # it was split, or put together again, while the page was open
        form = (AppealForm if act == "appeal" else AdditionForm)(request.POST, request.FILES, auto_id="sent-%s")
        if form.is_valid():
            with refusal_on(form):
                _receive(part, act, **form.cleaned_data)
                context["done"] = act
        if form.errors:
            failed = {"form": form, "act": act, "part": part}
    # The forms on this page never wait, or a message and its files would have to be sent again.
    context["turn"] = floods.turn_for(_attempt(entry.cleaned_data["protocol"], entry.cleaned_data["code"]), 1)
    context["parts"] = [_described(each) for each in progress.show(origin)]
    return render(request, "answers/status.html", context | {"failed": failed})


def confirm(request: HttpRequest, token: str) -> HttpResponse:
    """It takes a button, because mail filters open every link."""
    if (correspondence := acknowledgement.awaiting_confirmation(token)) is None:
        raise Refusal(_("This link no longer works. You can still follow the petition with its secret code."))
    petition = correspondence.petition
    form = CodeForm(posted(request)) if acknowledgement.has_code(petition) else forms.Form(posted(request))
    done = False
    if form.is_valid():
        with refusal_on(form):
            if code := form.cleaned_data.get("code", ""):
                _petition_for(request, form, petition.protocol)
            done = acknowledgement.confirm_by_link(token, code)
    return render(request, "answers/confirm.html", {"form": form, "done": done})


def _petition_for(request: HttpRequest, form: forms.Form, protocol: str) -> Petition:
    """The answer is the same whether or not the protocol exists."""
    client, code = client_of(request), form.cleaned_data["code"]
    limits = [(AT_ONE_PROTOCOL, f"{client} {codes.number_in(protocol)}"), (AT_ANY, client)]
    if any(rate.load(key) > 1 for rate, key in limits):
        _require_turn(form, _attempt(protocol, code))
    if petition := codes.petition_for(protocol, code):
        return petition
    for rate, key in limits:
        rate.add(key)
    raise Refusal(_("The protocol or the code is wrong. Check both and try again."))


def _require_turn(form: forms.Form, attempt: str) -> None:
    """Each protocol and code serves a wait of its own, which nobody else's tries can lengthen."""
    starts = floods.start_of(form.cleaned_data["turn"], attempt) or time.time() + WAIT_SECONDS
    if (seconds := math.ceil(starts - time.time())) > 0:
        form.data = {
            **{name: form.data.get(name) for name in form.fields},
            "turn": floods.turn_for(attempt, starts),
        }
        raise Refusal(_("Too many wrong tries. Wait %(seconds)s seconds and try again.") % {"seconds": seconds})


def _attempt(protocol: str, code: str) -> str:
    return salted_hmac("code attempt", f"{protocol} {code}", algorithm="sha256").hexdigest()


def _receive(petition: Petition, act: str, text: str, files: list[Any]) -> None:
    stored = store_files(files, petition.identity)
    try:
        (appeals.appeal if act == "appeal" else replies.receive)(petition, text, stored)
    finally:
        attachments.discard(stored)  # those that were not linked


def _described(shown: progress.Progress) -> dict[str, Any]:
    form_class = AppealForm if shown.can_appeal else AdditionForm
    return {
        **shown._asdict(),
        "can_appeal": shown.can_appeal,
        "reason": shown.message and wording.EXPLANATIONS.get(shown.message.reason),  # type: ignore[call-overload]
        "form": form_class(auto_id=f"part{shown.petition.pk}-%s"),
    }

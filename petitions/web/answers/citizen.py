"""The citizen's pages. They keep no session: each form carries the protocol and the code."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from petitions.answers import acknowledgement, appeals, codes, progress, replies, wording
from petitions.answers.models import AnswerSettings
from petitions.intake import attachments
from petitions.lib.errors import Refusal
from petitions.office.actors import CITIZEN
from petitions.records.models import Petition
from petitions.records.validators import MAX_CHARACTERS
from petitions.web.forms import posted, refusal_on, textarea
from petitions.web.portal.rates import Rate, client_of
from petitions.web.portal.uploads import FilesField

# Wrong codes, by visitor. Counting by protocol alone would let anyone lock a citizen out, and many citizens share
# an address, so the tight limit is on the two together.
AT_ONE_PROTOCOL = Rate(5, seconds=300, most=1)
AT_ANY = Rate(60, seconds=300, most=1)

_TYPED = {"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}


class CodeForm(forms.Form):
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
    files = FilesField()


class AppealForm(AdditionForm):
    text = forms.CharField(label=_("Why do you disagree?"), max_length=MAX_CHARACTERS, widget=textarea(5))


def status(request: HttpRequest) -> HttpResponse:
    if not AnswerSettings.get().enabled:
        raise Http404
    entry, origin = EntryForm(posted(request)), None
    if entry.is_valid():
        with refusal_on(entry):
            origin = _petition_for(request, **entry.cleaned_data)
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
                _petition_for(request, petition.protocol, code)
            done = acknowledgement.confirm_by_link(token, code)
    return render(request, "answers/confirm.html", {"form": form, "done": done})


def _petition_for(request: HttpRequest, protocol: str, code: str) -> Petition:
    """The answer is the same whether or not the protocol exists."""
    client = client_of(request)
    limits = [(AT_ONE_PROTOCOL, f"{client} {codes.number_in(protocol)}"), (AT_ANY, client)]
    if seconds := max(rate.wait(key) for rate, key in limits):
        raise Refusal(_("Too many wrong tries. Wait %(seconds)s seconds and try again.") % {"seconds": seconds})
    if petition := codes.petition_for(protocol, code):
        return petition
    for rate, key in limits:
        rate.add(key)
    raise Refusal(_("The protocol or the code is wrong. Check both and try again."))


def _receive(petition: Petition, act: str, text: str, files: list[Any]) -> None:
    stored = [attachments.store(CITIZEN, file) for file in files]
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

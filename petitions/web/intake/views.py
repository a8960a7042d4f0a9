"""The registration form, and the suggestions and warnings that it fetches while someone types."""

import uuid
from contextlib import suppress

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from petitions.intake import drafts, offers
from petitions.lib.limits import RECORDING_BYTES
from petitions.office.models import Area, Office
from petitions.office.places import gazetteer
from petitions.records import history
from petitions.records.models import Petition
from petitions.records.search import similarity
from petitions.records.validators import MAX_CHARACTERS, validate_account
from petitions.screening import phrases
from petitions.suggestions.live import Unavailable, suggest_now
from petitions.suggestions.models import Serving
from petitions.web.forms import posted, search_text
from petitions.web.highlights import advise
from petitions.web.permissions import StaffRequest
from petitions.web.petitions.forms import IntakeForm

ALREADY_REGISTERED = _(
    "This account was already registered, so any changes were saved as a correction. "
    "Its unit stays, and only a prosecutor removes urgency or secrecy."
)


def intake(request: StaffRequest) -> HttpResponse:
    user = request.user
    form = IntakeForm(user, posted(request))
    if form.is_valid():
        data = form.cleaned_data
        petition, is_new = drafts.save(
            user, data["draft"], form.instance, data["attachments"], data["received_on"], about=data["about"]
        )
        if not is_new:
            messages.warning(request, ALREADY_REGISTERED)
        return redirect("registered", petition.pk)
    context = {"form": form, "limit": MAX_CHARACTERS, "file_limit": RECORDING_BYTES}
    return render(request, "intake/form.html#form" if request.htmx else "intake/form.html", context)


def suggestions(request: StaffRequest) -> HttpResponse:
    text = request.POST.get("text", "")
    context: dict[str, object] = {}
    try:
        if text.strip():
            validate_account(text)
            serving = Serving.get()
            (prediction,) = suggest_now(serving, [text])
            starter = bool(serving.version and serving.version.is_mostly_starter)
            context["advice"] = advise(text, prediction, list(Area.objects.active()), from_starter=starter)
    except ValidationError as error:
        context["problem"] = " ".join(error.messages)
    except Unavailable as reason:
        context["unavailable"] = reason
    return render(request, "intake/form.html#suggestions", context)


def warnings(request: StaffRequest) -> HttpResponse:
    text, name, cpf = (request.POST.get(field, "")[:MAX_CHARACTERS] for field in ("text", "name", "cpf"))
    visible, saved = Petition.objects.visible_to(request.user), None
    with suppress(ValueError):
        saved, _key = drafts.find(request.user, uuid.UUID(request.POST.get("draft", "")), text)
    if saved:
        visible = visible.exclude(pk=saved.pk)
    earlier = similarity.from_same_person(visible, name[:200], cpf)[: similarity.SHOWN]
    history.log_located(request.user, earlier)
    duplicates = similarity.near_duplicates(visible, text)
    history.log_located(request.user, duplicates, history.LISTED)
    context = {
        "registered": saved,
        "phrase": phrases.quote_urgent(Office.get(), text),
        "duplicates": duplicates,
        "earlier": earlier,
    }
    return render(request, "intake/checks.html", context)


def offered(request: StaffRequest) -> HttpResponse:
    fields = ("text", "municipality", "identity", "name", "contact")
    typed = {name: request.POST.get(name, "")[:MAX_CHARACTERS].strip() for name in fields}
    draft = Petition(**typed, priorities=request.POST.getlist("priorities"))
    return render(request, "offers/desk.html", {"offers": offers.for_draft(draft, gazetteer())})


def to_call(request: StaffRequest) -> HttpResponse:
    """Whom to call about an urgent petition, by the unit and municipality on the form."""
    chosen = {str(pk): pk for pk in request.user.unit_ids}.get(request.GET.get("unit", ""))
    context = {"unit_id": chosen, "municipality": search_text(request, "municipality")}
    return render(request, "intake/to_call.html#people", context)

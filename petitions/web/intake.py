"""The counter: type an account, see suggestions and warnings, and hand over a protocol number."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from petitions.intake.registration import register
from petitions.lib.limits import DOCUMENT_BYTES
from petitions.office.models import Area, Municipality, Office
from petitions.records import history
from petitions.records.models import Petition
from petitions.records.search import likeness
from petitions.records.validators import MAX_CHARACTERS, validate_account
from petitions.screening import alerts
from petitions.screening.phrases import find_phrase
from petitions.suggestions.live import Unavailable, suggest_now
from petitions.suggestions.models import Serving
from petitions.web.forms import posted
from petitions.web.guards import READERS, StaffRequest, for_roles
from petitions.web.highlights import advise
from petitions.web.petition_forms import IntakeForm


@for_roles(*READERS)
def intake(request: StaffRequest) -> HttpResponse:
    user = request.user
    form = IntakeForm(user, posted(request))
    if form.is_valid():
        petition, is_new = register(user, form.petition(), form.cleaned_data["attachments"])
        if not is_new:
            messages.warning(request, _("This account was already registered. Later changes were not saved."))
        return redirect("registered", petition.pk)
    context = {
        "form": form,
        "limit": MAX_CHARACTERS,
        "file_limit": DOCUMENT_BYTES,
        "municipalities": Municipality.objects.values_list("name", flat=True),
        "to_call": alerts.whom_to_call(user.unit_ids[0]) if user.unit_ids else [],
    }
    return render(request, "intake/form.html#form" if request.htmx else "intake/form.html", context)


@for_roles(*READERS)
@require_POST
def suggestions(request: StaffRequest) -> HttpResponse:
    text = request.POST.get("text", "")
    context: dict[str, object] = {}
    try:
        if text.strip():
            validate_account(text)
            serving = Serving.get()
            (prediction,) = suggest_now(serving, [text])
            starter = bool(serving.version and serving.version.is_starter)
            context["advice"] = advise(text, prediction, list(Area.objects.active()), from_starter=starter)
    except ValidationError as error:
        context["problem"] = " ".join(error.messages)
    except Unavailable as reason:
        context["unavailable"] = reason
    return render(request, "intake/form.html#suggestions", context)


@for_roles(*READERS)
@require_POST
def warnings(request: StaffRequest) -> HttpResponse:
    text, name, cpf = (request.POST.get(field, "")[:MAX_CHARACTERS] for field in ("text", "name", "cpf"))
    visible = Petition.objects.visible_to(request.user)
    earlier = likeness.from_same_person(visible, name[:200], cpf)[: likeness.SHOWN]
    history.note_located(request.user, earlier)
    context = {
        "phrase": find_phrase(Office.get().urgent_phrases, text),
        "duplicates": likeness.near_duplicates(visible, text),
        "earlier": earlier,
    }
    return render(request, "intake/warnings.html", context)


@for_roles(*READERS)
def registered(request: StaffRequest, pk: int) -> HttpResponse:
    petition = get_object_or_404(Petition.objects.visible_to(request.user), pk=pk)
    to_call = alerts.whom_to_call(petition.unit_to_act.pk)
    context = {"petition": petition, "office": Office.get(), "to_call": to_call}
    return render(request, "intake/receipt.html", context)


urlpatterns = [
    path("novo/", intake, name="intake"),
    path("novo/sugestoes/", suggestions, name="intake_suggestions"),
    path("novo/avisos/", warnings, name="intake_warnings"),
    path("atendimentos/<int:pk>/comprovante/", registered, name="registered"),
]

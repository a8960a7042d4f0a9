"""The public form, and its receipt."""

import logging
import uuid
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from petitions.answers import wording
from petitions.answers.models import AnswerSettings
from petitions.lib.compiled import compiled
from petitions.office.models import Municipality, Office
from petitions.portal import submission
from petitions.portal.models import Portal
from petitions.web.forms import refusal_on
from petitions.web.portal import floods
from petitions.web.portal.forms import ReportForm
from petitions.web.portal.public import problem
from petitions.web.portal.rates import client_of

_NO_TICKET = str(uuid.UUID(int=0))

logger = logging.getLogger(__name__)


def report(request: HttpRequest) -> HttpResponse:
    portal = Portal.get()
    if not portal.is_on:
        title, reason = _("This form is not available"), _("The office is not taking reports here.")
        context = {"unsent": request.POST.get("text"), "gives_answers": AnswerSettings.get().enabled}
        return problem(request, title, reason, 404, **context)
    if request.method != "POST":
        return _blank_page(request, portal)
    form = ReportForm(request.POST, request.FILES)
    try:
        if form.is_valid():
            with refusal_on(form):
                return _take(request, portal, form)
    except Exception:  # whatever failed, the citizen must not have to write it all again
        logger.exception("Could not store a report")
        form.add_error(None, _("We could not receive it just now. What you wrote is still here: send it again."))
        return _form_page(request, form, 503)
    return _form_page(request, form, 422)


def _take(request: HttpRequest, portal: Portal, form: ReportForm) -> HttpResponse:
    sent, client = form.report(), client_of(request)
    if (receipt := submission.receipt_for(sent)) is None:
        cost, data = floods.cost_for(client), form.cleaned_data
        if cost and (demand := floods.charge(cost, sent.key, sent.ticket, data["proof"], data["turn"])):
            form.data.update({"ticket": str(demand.ticket), "turn": demand.turn})  # type: ignore[attr-defined]
            response = _form_page(request, form, 429, cost=demand.cost, must_wait=True)
            response["Retry-After"] = demand.cost.seconds
            return response
        floods.count(client)
        receipt = submission.submit(portal, sent, in_flood=cost is not None)
    # Not a redirect: a receipt with an address of its own would stay in the browser's history.
    context = {
        "receipt": receipt,
        "file_count": len(sent.files),
        "status_address": wording.link_to(wording.STATUS_PATH),
    }
    return render(request, "portal/receipt.html", context)


def _blank_page(request: HttpRequest, portal: Portal) -> HttpResponse:
    """Rendering it costs as much as storing a report, so it is rendered again only when what it shows changes."""
    frame = (get_language(), Office.get().name, portal.crest.name, portal.exit_url, portal.privacy_contact)
    page = _render_blank(frame, cost=floods.cost_for(client_of(request)), **_offered())
    return HttpResponse(page.replace(_NO_TICKET, str(uuid.uuid4())))


@lru_cache(maxsize=16)
def _render_blank(frame: tuple[object, ...], **context: Any) -> str:
    return render_to_string("portal/form.html", {"form": ReportForm(initial={"ticket": _NO_TICKET}), **context})


def _form_page(request: HttpRequest, form: ReportForm, status: int, **context: Any) -> HttpResponse:
    context |= {"form": form, "had_files": bool(request.FILES), **_offered()}
    return render(request, "portal/form.html", context, status=status)


def _offered() -> dict[str, Any]:
    return {"municipalities": tuple(_municipalities()), "gives_answers": AnswerSettings.get().enabled}


@compiled
def _municipalities() -> QuerySet[Municipality, str]:
    return Municipality.objects.values_list("name", flat=True)

"""The public form, and its receipt."""

import logging
from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from petitions.answers import wording
from petitions.answers.models import AnswerSettings
from petitions.office.models import Municipality
from petitions.portal import submission
from petitions.portal.models import Portal
from petitions.web.forms import refusal_on
from petitions.web.portal import floods
from petitions.web.portal.forms import ReportForm
from petitions.web.portal.public import problem
from petitions.web.portal.rates import client_of

logger = logging.getLogger(__name__)


def report(request: HttpRequest) -> HttpResponse:
    portal = Portal.get()
    if not portal.is_on:
        title, reason = _("This form is not available"), _("The office is not taking reports here.")
        return problem(request, title, reason, 404, unsent=request.POST.get("text"))
    if request.method != "POST":
        return _form_page(request, ReportForm(), 200, cost=floods.cost_for(client_of(request)))
    form = ReportForm(request.POST, request.FILES)
    try:
        if form.is_valid():
            with refusal_on(form):
                return _take(request, portal, form)
    except DatabaseError:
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


def _form_page(request: HttpRequest, form: ReportForm, status: int, **context: Any) -> HttpResponse:
    context |= {
        "form": form,
        "municipalities": Municipality.objects.values_list("name", flat=True),
        "gives_answers": AnswerSettings.get().enabled,
        "had_files": bool(request.FILES),
    }
    return render(request, "portal/form.html", context, status=status)

"""The statistics pages and their export."""

from typing import Any

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.text import slugify
from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal
from petitions.reports import exporting
from petitions.reports.dimensions import DIMENSIONS, PERIOD
from petitions.reports.measures import MEASURES
from petitions.reports.reports import report
from petitions.reports.selection import Selection
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import download
from petitions.web.statistics.presenter import ReportPresenter, report_url

IN_FORM = ("since", "until", "area", "comarca", "channel", "unit")  # the others are set by drilling down


def statistics(request: StaffRequest) -> HttpResponse:
    selection = Selection(request.user, request.GET)
    selection.offer_comarcas()
    chosen, name = selection.chosen, request.GET.get("report")
    context: dict[str, Any] = {
        "name": name,
        "tabs": [(None, _("Overview"), report_url(**chosen))]
        + [(key, measure.tab, report_url(report=key, **chosen)) for key, measure in MEASURES.items()],
        "fields": [selection.form[field] for field in IN_FORM],
        "drilled": [selection.form[field] for field in chosen if field not in IN_FORM],
        "chosen": chosen,
        "valid": selection.is_valid(),
    }
    if name is None:
        if selection.is_valid():
            context["backlog"] = ReportPresenter(request, selection, "backlog", "unit")
            context["months"] = ReportPresenter(request, selection, "demand", PERIOD)
            context["areas"] = ReportPresenter(request, selection, "demand", "area")
        return render(request, "statistics/overview.html", context)

    by = _dimension(request)
    context |= {"by": by, "measure": MEASURES[name]}
    context["dimensions"] = [
        (key, _("Period") if key == PERIOD else DIMENSIONS[key].label, report_url(report=name, by=key, **chosen))
        for key in MEASURES[name].dimensions
    ]
    if selection.is_valid():
        shown = context["shown"] = ReportPresenter(request, selection, name, by)
        if "since" not in chosen and shown.report.first > shown.report.earliest:
            context["whole_period"] = f"{shown.url}&since={shown.report.earliest.isoformat()}"
    return render(request, "statistics/report.html", context)


def export(request: StaffRequest) -> StreamingHttpResponse:
    selection = Selection(request.user, request.GET)
    by, format = _dimension(request), request.GET.get("format", "")
    if format not in exporting.WRITERS:
        raise Http404
    if not selection.is_valid():
        raise Refusal(_("One of the filters is not valid."))
    made = report(selection, MEASURES[request.GET["report"]], by)
    name = f"{slugify(f'{made.measure.tab} {made.heading}')}-{made.first}-{made.last}"
    return download(exporting.export(request.user, made, format), name, format)


def _dimension(request: StaffRequest) -> str:
    measure = MEASURES.get(request.GET.get("report", ""))
    if measure is None or (by := request.GET.get("by", measure.dimensions[0])) not in measure.dimensions:
        raise Http404
    return by

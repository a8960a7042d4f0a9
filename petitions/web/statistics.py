"""Statistics. A row leads to finer statistics and a figure, for those who may read, to its petitions."""

from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.utils.formats import number_format
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext as _

from petitions.exchange.exporting import CONTENT_TYPES
from petitions.office.errors import Refusal
from petitions.office.models import Role
from petitions.reports import exporting
from petitions.reports.dimensions import DIMENSIONS, PERIOD
from petitions.reports.measures import MEASURES, Column, Tally
from petitions.reports.reports import Row, days, report
from petitions.reports.selection import Selection
from petitions.web import charts
from petitions.web.guards import READERS, StaffRequest, for_roles
from petitions.web.tags import percent, thousands

ROLES = (Role.PROSECUTOR, Role.MANAGER, Role.ADMINISTRATOR)
IN_FORM = ("since", "until", "area", "comarca", "channel", "unit")  # the others are set by drilling down
OVERVIEW_ROWS = 8
RECENT_MONTHS = 3


class Sheet:
    """A report with its figures written out, and its links."""

    def __init__(self, request: StaffRequest, selection: Selection, name: str, by: str, months: int | None = None):
        self.name, self.chosen = name, selection.chosen
        self.may_read = request.user.has_role(*READERS)
        self.report = report(selection, MEASURES[name], by, months=months)
        self.measure = self.report.measure
        self.period = days(self.report.first, self.report.last)
        if months:
            self.chosen = self.chosen | self.period
        self.url = _url(report=name, by=by, **self.chosen)
        self.total = self.report.total
        self.series = [str(column.label) for column in self.measure.series]

    def chart(self) -> str:
        title = f"{self.measure.title}: {self.report.heading}"
        if self.report.by != PERIOD:
            return charts.bar_chart(
                title, self.series, [self._bar(row) for row in self.report.rows[:OVERVIEW_ROWS]]
            )
        kind = self.measure.series[0].kind
        y_format = {"count": charts.plain, "share": percent, "hours": lambda hours: f"{charts.plain(hours)} h"}[
            kind
        ]
        return charts.column_chart(title, self.series, list(map(self._bar, self.report.rows)), y_format=y_format)

    def rows(self) -> list[dict[str, Any]]:
        bars = list(map(self._bar, self.report.rows))
        top = max((sum(bar.values) for bar in bars), default=0)
        return [
            {
                "label": bar.label,
                "url": bar.url,
                "bar": charts.bar(bar.values, top),
                "cells": self._cells(row.tally, row.filters),
            }
            for row, bar in zip(self.report.rows, bars, strict=True)
        ]

    def totals(self) -> list[dict[str, Any]]:
        return self._cells(self.total, {})

    def _bar(self, row: Row) -> charts.Bar:
        values = [column.value(row.tally) for column in self.measure.series]
        known = [value or 0 for value in values]
        figure = _written(self.measure.series[0], None if None in values else sum(known))
        return charts.Bar(row.label, known, figure, self._finer(row) if row.tally["all"] else "")

    def _cells(self, tally: Tally, filters: dict[str, str]) -> list[dict[str, Any]]:
        cells, list_url = [], reverse("petitions")
        for column in self.measure.columns:
            value, url = column.value(tally), ""
            if value and self.may_read and column.listed is not None:
                url = f"{list_url}?{urlencode(self.chosen | self.period | filters | column.listed)}"
            cells.append({"label": column.label, "value": value, "text": _written(column, value), "url": url})
        return cells

    def _finer(self, row: Row) -> str:
        """The row's own statistics, by the next dimension that has not been narrowed down."""
        filters = self.chosen | row.filters
        left = [name for name in self.measure.dimensions if name != PERIOD and name not in filters]
        period = self.period | filters
        if period["since"] != period["until"]:
            is_a_year = self.report.by == PERIOD and period["since"][:7] != period["until"][:7]
            left.insert(0 if is_a_year else len(left), PERIOD)
        return _url(report=self.name, by=left[0], **filters) if left else ""


@for_roles(*ROLES)
def statistics(request: StaffRequest) -> HttpResponse:
    selection = Selection(request.user, request.GET)
    selection.offer_comarcas()
    chosen, name = selection.chosen, request.GET.get("report")
    context: dict[str, Any] = {
        "name": name,
        "tabs": [(None, _("Overview"), _url(**chosen))]
        + [(key, measure.tab, _url(report=key, **chosen)) for key, measure in MEASURES.items()],
        "fields": [selection.form[field] for field in IN_FORM],
        "drilled": [selection.form[field] for field in chosen if field not in IN_FORM],
        "chosen": chosen,
        "valid": selection.is_valid(),
    }
    if name is None:
        if selection.is_valid():
            context["backlog"] = Sheet(request, selection, "backlog", "unit")
            context["months"] = Sheet(request, selection, "demand", PERIOD)
            context["areas"] = Sheet(request, selection, "demand", "area", RECENT_MONTHS)
        return render(request, "statistics/overview.html", context)

    by = _dimension(request)
    context |= {"by": by, "measure": MEASURES[name]}
    context["dimensions"] = [
        (key, _("Period") if key == PERIOD else DIMENSIONS[key].label, _url(report=name, by=key, **chosen))
        for key in MEASURES[name].dimensions
    ]
    if selection.is_valid():
        sheet = context["sheet"] = Sheet(request, selection, name, by)
        if "since" not in chosen and sheet.report.first > selection.span[0]:
            context["whole_period"] = f"{sheet.url}&since={selection.span[0].isoformat()}"
    return render(request, "statistics/report.html", context)


@for_roles(*ROLES)
def export(request: StaffRequest) -> HttpResponse:
    selection, by, format = (
        Selection(request.user, request.GET),
        _dimension(request),
        request.GET.get("format", ""),
    )
    if format not in exporting.WRITERS:
        raise Http404
    if not selection.is_valid():
        raise Refusal(_("One of the filters is not valid."))
    name = request.GET["report"]
    made = report(selection, MEASURES[name], by)
    response = HttpResponse(exporting.export(request.user, made, format), content_type=CONTENT_TYPES[format])
    filename = f"{slugify(f'{made.measure.tab} {made.heading}')}-{made.first}-{made.last}.{format}"
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    return response


def _dimension(request: StaffRequest) -> str:
    measure = MEASURES.get(request.GET.get("report", ""))
    if measure is None or (by := request.GET.get("by", measure.dimensions[0])) not in measure.dimensions:
        raise Http404
    return by


def _written(column: Column, value: float | None) -> str:
    if value is None or column.kind == "share":
        return percent(value, 1)
    if column.kind == "count":
        return thousands(int(value))
    return f"{value} h" if value < 48 else _("%(days)s days") % {"days": number_format(round(value / 24, 1), 1)}


def _url(**query: str) -> str:
    return reverse("statistics", query=query)


urlpatterns = [
    path("estatisticas/", statistics, name="statistics"),
    path("estatisticas/exportar/", export, name="statistics_export"),
]

"""A report as a page shows it. A row links to a finer report, and a figure to its petitions."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from petitions.reports.dimensions import PERIOD
from petitions.reports.measures import MEASURES, Column, Tally
from petitions.reports.reports import Row, days, report
from petitions.reports.selection import Selection
from petitions.web import charts
from petitions.web.permissions import READERS, StaffRequest
from petitions.web.tags import percent, thousands

OVERVIEW_ROWS = 8


class ReportPresenter:
    def __init__(self, request: StaffRequest, selection: Selection, name: str, by: str) -> None:
        self.name, self.chosen = name, selection.chosen
        self.may_read = request.user.has_role(*READERS)
        self.report = report(selection, MEASURES[name], by)
        self.measure = self.report.measure
        self.period = days(self.report.first, self.report.last)
        self.url = report_url(report=name, by=by, **self.chosen)
        self.total = self.report.total
        self.charted = [row for row in self.report.rows if row.filters]
        self.not_charted = sum(row.tally["all"] for row in self.report.rows if not row.filters)
        self.series = [str(column.label) for column in self.measure.series]

    def chart(self) -> str:
        title = f"{self.measure.title}: {self.report.heading}"
        if self.report.by != PERIOD:
            return charts.bar_chart(title, self.series, [self._bar(row) for row in self.charted[:OVERVIEW_ROWS]])
        kind = self.measure.series[0].kind
        formats: dict[str, Callable[[float], str]] = {
            "count": charts.plain,
            "share": percent,
            "hours": lambda hours: f"{charts.plain(hours)} h",
        }
        return charts.column_chart(title, self.series, list(map(self._bar, self.charted)), y_format=formats[kind])

    def rows(self) -> list[dict[str, Any]]:
        bars = list(map(self._bar, self.report.rows))
        top = max((sum(bar.values) for bar in bars), default=0)
        return [
            {
                "label": bar.label,
                "url": bar.url,
                "bar": charts.bar(bar.values, top),
                "cells": self._cells(row.tally, row.filters, linked=bool(row.filters)),
            }
            for row, bar in zip(self.report.rows, bars, strict=True)
        ]

    def totals(self) -> list[dict[str, Any]]:
        return self._cells(self.total, {}, linked=True)

    def _bar(self, row: Row) -> charts.Bar:
        values = [column.value(row.tally) for column in self.measure.series]
        known = [value or 0 for value in values]
        figure = _format_value(self.measure.series[0], None if None in values else sum(known))
        return charts.Bar(
            row.label, known, figure, self._drill_down_url(row) if row.tally["all"] and row.filters else ""
        )

    def _cells(self, tally: Tally, filters: dict[str, str], *, linked: bool) -> list[dict[str, Any]]:
        # The list filters by a petition's present unit and area, and some measures count by earlier ones.
        linked = linked and self.may_read and not self.measure.keys.keys() & (self.chosen | filters)
        cells, list_url = [], reverse("petitions")
        for column in self.measure.columns:
            value, url = column.value(tally), ""
            if value and linked and column.listed is not None:
                url = f"{list_url}?{urlencode(self.chosen | self.period | filters | column.listed)}"
            cells.append({"label": column.label, "value": value, "text": _format_value(column, value), "url": url})
        return cells

    def _drill_down_url(self, row: Row) -> str:
        """The row's own statistics, by the next dimension that has not been narrowed down."""
        filters = self.chosen | row.filters
        left = [name for name in self.measure.dimensions if name != PERIOD and name not in filters]
        period = self.period | filters
        if period["since"] != period["until"]:
            is_a_year = self.report.by == PERIOD and period["since"][:7] != period["until"][:7]
            left.insert(0 if is_a_year else len(left), PERIOD)
        return report_url(report=self.name, by=left[0], **filters) if left else ""


def _format_value(column: Column, value: float | None) -> str:
    if value is None or column.kind == "share":
        return percent(value, 1)
    if column.kind == "count":
        return thousands(int(value))
    return (
        f"{charts.plain(value)} h"
        if value < 48
        else _("%(days)s days") % {"days": number_format(round(value / 24, 1), 1)}
    )


def report_url(**query: str) -> str:
    return reverse("statistics", query=query)

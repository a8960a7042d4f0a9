"""A page for each version, to read and to print, and the petitions behind its confusion matrix."""

import math
from collections import defaultdict
from statistics import fmean
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from petitions.learning import promotion
from petitions.learning.evaluation import comparison, summaries
from petitions.learning.models import CLERK, Report
from petitions.ml.labels import Share
from petitions.ml.models import NO_NETWORKS
from petitions.office import audit
from petitions.office.models import Area
from petitions.records import history
from petitions.records.models import Petition, Source
from petitions.suggestions.models import ModelVersion, Serving
from petitions.web import charts
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import paginate
from petitions.web.tags import percent

MATRIX_AREAS = 40  # beyond which the matrix keeps the largest
SHADES = 4
CALIBRATION_BINS = 10
MIN_BIN_SIZE = 5
PAGE_SIZE = 30


def version(request: StaffRequest, pk: int) -> HttpResponse:
    report = summaries.report_of(get_object_or_404(ModelVersion, pk=pk))
    metrics = report.details.get("metrics")
    # Undoing an import removes the areas that it added, and the report keeps their rows.
    areas = Area.objects.in_bulk()
    areas |= {
        code: Area(code=code, name=code) for code in (metrics["per_label"] if metrics else ()) if code not in areas
    }
    answers = list(report.predictions.values_list("label", "answer", "confidence"))
    context = {
        "report": report,
        "version": report.version,
        "is_live": Serving.get().version_id == pk,
        "objections": [comparison.explain(objection) for objection in report.objections],
        "sources": [
            (name, report.learned_from.get(source, 0), report.tested_on.get(source, 0))
            for source, name in [*Source.choices, (CLERK, _("Chosen by a clerk"))]
            if source in report.learned_from | report.tested_on
        ],
        "metrics": metrics,
        "previous": report.details.get("previous"),
        "members": _members(report),
        "without_networks": report.details.get("members", {}).get(NO_NETWORKS),
        "areas": _areas(report, areas),
        "matrix": metrics and _matrix(metrics["confusion"], areas),
        **_calibration(answers if len(answers) == report.tested_count else []),
        **_curves(report),
    }
    return render(request, "learning/version.html", context)


def _members(report: Report) -> list[dict[str, Any]]:
    names = promotion.SERVED_ALONE | {
        "linear": _("Linear model"),
        "encoder": _("Pretrained encoder"),
        "likeness": _("Likeness to the areas' descriptions"),
    }
    scores = report.details.get("members", {})
    return [
        {"name": names.get(member, member), "share": share, **scores.get(member, {})}
        for member, share in report.members.items()
    ]


def _areas(report: Report, areas: dict[str, Area]) -> list[dict[str, Any]]:
    now, before = (report.details.get(key, {}).get("per_label", {}) for key in ("metrics", "previous"))
    keywords = report.details.get("keywords", {})
    rows = []
    for area in areas.values():
        if area.code in report.version.labels or area.code in now:
            tested = now.get(area.code, {}).get("support")
            scores = now[area.code] if tested else {}
            row = {"area": area, "keywords": keywords.get(area.code, []), **scores}
            if tested and before:
                row["previous_f1"] = before[area.code]["f1"]
                row["change"] = round(100 * scores["f1"]) - round(100 * row["previous_f1"])
            rows.append(row)
    return rows


def _matrix(confusion: dict[str, Any], areas: dict[str, Area]) -> dict[str, Any]:
    codes, counts = confusion["labels"], confusion["counts"]
    largest = sorted(range(len(codes)), key=lambda index: -sum(counts[index]))[:MATRIX_AREAS]
    shown = sorted(largest, key=lambda index: areas[codes[index]].name)
    rows = [
        {
            "area": areas[codes[row]],
            "cells": [
                {
                    "answer": areas[codes[column]],
                    "count": counts[row][column],
                    "shade": math.ceil(SHADES * counts[row][column] / max(sum(counts[row]), 1)),
                }
                for column in shown
            ],
        }
        for row in shown
    ]
    return {"rows": rows, "left_out": len(codes) - len(shown)}


def _calibration(answers: list[tuple[str, str, float]]) -> dict[str, Any]:
    bins = defaultdict(list)
    for label, answer, confidence in answers:
        bins[min(int(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)].append((confidence, label == answer))
    rows = [
        (fmean(confidence for confidence, _ in cases), Share.of(hit for _, hit in cases))
        for _, cases in sorted(bins.items())
        if len(cases) >= MIN_BIN_SIZE
    ]
    series = {
        _("This model"): [(confidence, hits.hits / hits.total) for confidence, hits in rows],
        _("Perfect calibration"): [(0.0, 0.0), (1.0, 1.0)],
    }
    chart = charts.line_chart(
        _("Share of right answers by stated confidence"),
        series,
        x_label=_("Stated confidence"),
        x_format=percent,
        y_format=percent,
        x_range=(0, 1),
        y_range=(0, 1),
    )
    return {"calibration": rows, "calibration_chart": chart}


def _curves(report: Report) -> dict[str, Any]:
    curves = {}
    for member, name in promotion.SERVED_ALONE.items():
        steps = report.details.get("curves", {}).get(member) or []
        if points := [(step["epoch"], step["accuracy"]) for step in steps if step["accuracy"] is not None]:
            curves[name] = points
    title = _("Accuracy after each pass over the training examples")
    chart = charts.line_chart(title, curves, x_label=_("Pass (epoch)"), y_format=percent, y_range=(0, 1))
    return {"curves": curves, "curves_chart": chart}


def confusion(request: StaffRequest, pk: int) -> HttpResponse:
    report = get_object_or_404(Report.objects.only("version"), pk=pk)
    label, answer = (
        get_object_or_404(Area, pk=request.GET.get(name, "").replace("\x00", "")) for name in ("label", "answer")
    )
    predictions = report.predictions.filter(label=label.code, answer=answer.code)
    readable = predictions.filter(Petition.objects.visible_to(request.user).as_exists())
    page = paginate(request, readable.select_related("petition").order_by("-confidence", "pk"), PAGE_SIZE)
    audit.record_each(request.user, history.LISTED, [each.petition_id for each in page if each.petition_id])
    context = {
        "version": report.version,
        "label": label,
        "answer": answer,
        "page": page,
        "hidden": predictions.exclude(petition=None).count() - page.paginator.count,
        "removed": predictions.filter(petition=None).count(),
    }
    return render(request, "learning/confusion.html", context)

"""A version's figures as plain data, for the command line and the API."""

from typing import Any

from petitions.learning.evaluation import comparison
from petitions.learning.models import Report
from petitions.records.models import Source
from petitions.suggestions.models import ModelVersion, Serving

HEADLINE = ("accuracy", "top5", "macro_f1", "calibration_error")


def headline(metrics: dict[str, Any]) -> dict[str, float]:
    return {name: metrics[name] for name in HEADLINE}


def by_source(counts: dict[str, int]) -> dict[str, int]:
    """Under the keys that the API and `manage retrain` publish."""
    return {source.replace(Source.IMPORTED_REVIEWED, "reviewed"): count for source, count in counts.items()}


def report_of(version: ModelVersion) -> Report:
    return Report.objects.defer("packed_ids").filter(version=version).first() or Report(version=version)


def summarise(version: ModelVersion) -> dict[str, Any]:
    """`metrics` and `previous_metrics` are of the same held-out petitions, and null if there were none."""
    report = report_of(version)
    metrics, previous = report.details.get("metrics"), report.details.get("previous")
    return {
        "version": version.pk,
        "live": Serving.get().version_id == version.pk,
        "starter": version.is_starter,
        "areas": version.labels,
        "learned_from": by_source(report.learned_from),
        "starter_examples": report.starter_examples,
        "tested_on": by_source(report.tested_on),
        "independent": report.is_independent,
        "metrics": metrics and headline(metrics),
        "previous_version": report.previous_id,
        "previous_metrics": previous and headline(previous),
        "objections": [comparison.explain(objection) for objection in report.objections],
    }

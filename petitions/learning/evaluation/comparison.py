"""Whether a candidate may replace the live model."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from petitions.ml.labels import PairedCounts
from petitions.office.models import Area


@dataclass(frozen=True)
class Case:
    """A held-out petition, and whether each model got it right."""

    area: str
    live: bool
    candidate: bool
    established: bool = False  # decided blind, or already a test of the live model


def objections(cases: Sequence[Case], protected: Collection[str], *, live_is_starter: bool) -> list[dict]:
    found: list[dict] = []

    def check(rule: str, some: Iterable[Case], area: str = "", *, strict: bool = False) -> None:
        counts = PairedCounts.of((case.live, case.candidate) for case in some)
        if counts.is_worse if strict else counts.is_clearly_worse:
            hits = {"live": counts.baseline, "candidate": counts.baseline - counts.fall}
            found.append({"rule": rule, "area": area, "total": counts.total, **hits})

    # An office's first labels are biased towards the starter's suggestions, so only a clear fall counts.
    check("overall", cases, strict=not live_is_starter)
    if not found:  # a bad batch supplies held-out labels too, which favour the candidate that learned from it
        check("established", (case for case in cases if case.established), strict=not live_is_starter)
    for area in sorted(protected):
        check("area", (case for case in cases if case.area == area), area)
    if not found:
        check("protected", (case for case in cases if case.area in protected))
    return found


def explain(objection: dict[str, Any]) -> str:
    sentences = {
        "overall": _("It got %(candidate)s of %(total)s held-out petitions right; the live model got %(live)s."),
        "established": _(
            "On the %(total)s petitions decided blind or used in earlier tests it got %(candidate)s right; "
            "the live model got %(live)s. The newest labels may be wrong."
        ),
        "area": _(
            "In %(area)s, a protected area, it found %(candidate)s of %(total)s petitions; "
            "the live model found %(live)s."
        ),
        "protected": _(
            "In the protected areas together it found %(candidate)s of %(total)s petitions; "
            "the live model found %(live)s."
        ),
        "switched": _("The live model was changed during the run, so the two were not compared."),
    }
    area = Area.objects.filter(pk=objection.get("area")).first()
    return sentences[objection["rule"]] % (objection | {"area": area})

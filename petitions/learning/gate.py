"""Whether a candidate may replace the live model. Only petitions on which the two differ tell them apart."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from petitions.learning.statistics import Share
from petitions.office.models import Area

RISK = 0.05  # of taking chance for a fall
SMALLEST_FALL = 0.02  # that counts as clear, however many petitions show it


@dataclass(frozen=True)
class Case:
    """A held-out petition, and whether each model got it right."""

    area: str
    live: bool
    candidate: bool
    established: bool = False  # decided blind, or already a test of the live model


@dataclass(frozen=True)
class Tally:
    total: int
    live: int
    lost: int  # the live model got these right and the candidate did not
    gained: int

    @classmethod
    def of(cls, cases: Sequence[Case]) -> Tally:
        lost = sum(case.live and not case.candidate for case in cases)
        gained = sum(case.candidate and not case.live for case in cases)
        return cls(len(cases), sum(case.live for case in cases), lost, gained)

    @property
    def fall(self) -> int:
        return self.lost - self.gained

    @property
    def is_worse(self) -> bool:
        """By more than one standard error, so that a model as good as the live one usually passes."""
        return self.fall > math.sqrt(self.lost + self.gained)

    @property
    def is_clearly_worse(self) -> bool:
        """By the sign test or, where there are too few cases for that, by losing half of what was right."""
        significant = Share(self.lost, self.lost + self.gained).at_least(risk=RISK) > 0.5
        collapsed = self.fall >= max(3, self.live / 2)
        return (significant and self.fall >= SMALLEST_FALL * self.total) or collapsed


def objections(cases: Sequence[Case], protected: Collection[str], *, live_is_starter: bool) -> list[dict]:
    found = []

    def note(rule: str, tally: Tally, area: str = "") -> None:
        counts = {"total": tally.total, "live": tally.live, "candidate": tally.live - tally.fall}
        found.append({"rule": rule, "area": area, **counts})

    # A bad batch supplies held-out labels too, on which the candidate that learned from it shines.
    for rule, some in [("overall", cases), ("established", [case for case in cases if case.established])]:
        tally = Tally.of(some)
        # An office's first labels mostly echo the starter, which is therefore given no benefit of the doubt.
        if not found and (tally.is_clearly_worse if live_is_starter else tally.is_worse):
            note(rule, tally)

    for area in sorted(protected):
        if (tally := Tally.of([case for case in cases if case.area == area])).is_clearly_worse:
            note("area", tally, area)
    together = Tally.of([case for case in cases if case.area in protected])
    if not found and together.is_clearly_worse:
        note("protected", together)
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

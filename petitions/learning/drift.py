"""Whether the petitions that a version meets still look like those that it was tested on."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from django.db.models.fields.json import KT

from petitions.learning.models import Report
from petitions.office.models import Area
from petitions.records.models import State
from petitions.suggestions.models import Suggestion

FEWEST = 100
LATEST = 500
SHIFT = 0.15  # the share of petitions that would have to change area to restore the mix
CONFIDENCE_FALL = 0.05
RISK = 0.001  # the page is read often, and a warning that is often false goes unread

Said = tuple[str, float]  # the first suggestion, and its probability


@dataclass(frozen=True)
class Change:
    before: float
    now: float
    code: str = ""

    @property
    def area(self) -> Area:
        return Area.objects.get(pk=self.code)


@dataclass(frozen=True)
class Drift:
    mix: list[Change]  # the areas whose share moved most, if the mix did
    confidence: Change | None


def of(report: Report) -> Drift | None:
    """None while there are too few petitions to tell. An untested version is held against its own first days."""
    live = Suggestion.objects.filter(version=report.version_id, member="").exclude(petition__state=State.HISTORY)
    fields = (KT("prediction__suggestions__0__label"), "prediction__suggestions__0__probability")
    before = list(report.trials.values_list("answer", "confidence"))
    if len(before) < FEWEST:
        first = list(live.order_by("pk").values_list("pk", *fields)[: 2 * FEWEST])
        before = [(area, confidence) for _, area, confidence in first if area]
        live = live.filter(pk__gt=first[-1][0]) if first else live
    now = [(area, confidence) for area, confidence in live.order_by("-pk").values_list(*fields)[:LATEST] if area]
    return compare(before, now) if min(len(before), len(now)) >= FEWEST else None


def compare(before: list[Said], now: list[Said]) -> Drift:
    from scipy import stats  # too slow an import for every process to pay for

    counts = [Counter(area for area, _ in said) for said in (before, now)]
    areas = sorted(counts[0] | counts[1])
    changes = [Change(counts[0][area] / len(before), counts[1][area] / len(now), area) for area in areas]
    changes.sort(key=lambda change: -abs(change.now - change.before))
    shift = sum(abs(change.now - change.before) for change in changes) / 2
    table = [[count[area] for area in areas] for count in counts]
    mix_moved = shift >= SHIFT and stats.chi2_contingency(table).pvalue < RISK

    earlier, later = ([confidence for _, confidence in said] for said in (before, now))
    confidence = Change(fmean(earlier), fmean(later))
    fell = (
        confidence.before - confidence.now >= CONFIDENCE_FALL and stats.mannwhitneyu(earlier, later).pvalue < RISK
    )
    return Drift(changes[:3] if mix_moved else [], confidence if fell else None)

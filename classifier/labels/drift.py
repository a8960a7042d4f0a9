"""Whether two samples of a model's predictions differ beyond chance, in their labels or their confidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

MIN_SHIFT = 0.15  # the total variation distance between the two mixes of labels
MIN_CONFIDENCE_FALL = 0.05
ALPHA = 0.001  # the test is repeated often, and a warning that is often false goes unread


@dataclass(frozen=True)
class Change:
    before: float
    now: float
    label: str = ""


@dataclass(frozen=True)
class Drift:
    mix: list[Change]  # the labels whose share moved most, if the mix did
    confidence: Change | None


def find_drift(before: Sequence[tuple[str, float]], now: Sequence[tuple[str, float]]) -> Drift:
    """Each prediction is its best label and that label's probability."""
    from scipy import stats  # too slow an import for every process to pay for

    counts = [Counter(label for label, _ in sample) for sample in (before, now)]
    labels = sorted(counts[0] | counts[1])
    changes = [Change(counts[0][label] / len(before), counts[1][label] / len(now), label) for label in labels]
    changes.sort(key=lambda change: -abs(change.now - change.before))
    shift = sum(abs(change.now - change.before) for change in changes) / 2
    table = [[count[label] for label in labels] for count in counts]
    mix_moved = shift >= MIN_SHIFT and stats.chi2_contingency(table).pvalue < ALPHA

    earlier, later = ([confidence for _, confidence in sample] for sample in (before, now))
    mean = Change(fmean(earlier), fmean(later))
    fell = mean.before - mean.now >= MIN_CONFIDENCE_FALL and stats.mannwhitneyu(earlier, later).pvalue < ALPHA
    return Drift(changes[:3] if mix_moved else [], mean if fell else None)

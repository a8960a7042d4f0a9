"""Comparing two models on the same examples. As in McNemar's test, only those on which they differ count."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from classifier.labels.binomial import Share

ALPHA = 0.05
SMALLEST_FALL = 0.02  # in accuracy, for it to count as clear however significant it is


@dataclass(frozen=True)
class PairedCounts:
    total: int
    baseline: int  # examples that the baseline got right
    lost: int  # the baseline got these right and the candidate did not
    gained: int

    @classmethod
    def of(cls, pairs: Iterable[tuple[bool, bool]]) -> PairedCounts:
        """From whether the baseline, and the candidate, got each example right."""
        listed = list(pairs)
        baseline = sum(right for right, _ in listed)
        return cls(len(listed), baseline, listed.count((True, False)), listed.count((False, True)))

    @property
    def fall(self) -> int:
        return self.lost - self.gained

    @property
    def is_worse(self) -> bool:
        """By more than one standard error, so that a model as good as the baseline usually passes."""
        return self.fall > math.sqrt(self.lost + self.gained)

    @property
    def is_clearly_worse(self) -> bool:
        """By the sign test or, where there are too few examples for that, by losing half of what was right."""
        significant = Share(self.lost, self.lost + self.gained).lower_bound(alpha=ALPHA) > 0.5
        collapsed = self.fall >= max(3, self.baseline / 2)
        return (significant and self.fall >= SMALLEST_FALL * self.total) or collapsed

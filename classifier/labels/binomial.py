"""A proportion with its exact (Clopper-Pearson) confidence bounds."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Share:
    """So many hits out of a total. `low` and `high` bound its 95% interval."""

    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> Share:
        listed = list(outcomes)
        return cls(sum(listed), len(listed))

    @property
    def misses(self) -> int:
        return self.total - self.hits

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def low(self) -> float:
        return self.lower_bound(alpha=0.025)

    @property
    def high(self) -> float:
        return self.upper_bound(alpha=0.025)

    def lower_bound(self, *, alpha: float) -> float:
        """One-sided: it is too high with a probability of at most `alpha`."""
        from scipy.special import betaincinv  # too slow an import for every process to pay for

        return float(betaincinv(self.hits, self.misses + 1, alpha)) if self.hits else 0.0

    def upper_bound(self, *, alpha: float) -> float:
        return 1 - Share(self.misses, self.total).lower_bound(alpha=alpha)

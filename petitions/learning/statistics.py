"""Exact binomial statistics, which hold for ten cases as for ten thousand."""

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
        return self.at_least(risk=0.025)

    @property
    def high(self) -> float:
        return self.at_most(risk=0.025)

    def at_least(self, *, risk: float) -> float:
        """Clopper and Pearson's lower bound, which is too high with a chance of at most `risk`."""
        from scipy.special import betaincinv  # too slow an import for every process to pay for

        return float(betaincinv(self.hits, self.misses + 1, risk)) if self.hits else 0.0

    def at_most(self, *, risk: float) -> float:
        return 1 - Share(self.misses, self.total).at_least(risk=risk)

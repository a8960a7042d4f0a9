"""How every figure is taken: by the wall clock, from the client's side."""

import statistics
import sys
import time
from collections.abc import Callable, Iterable

ROUNDS = 7

Figures = dict[str, str]  # a row's name -> what was measured


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def medians(actions: Iterable[Callable[[], object]], rounds: int = ROUNDS) -> list[float]:
    """Each action's median over the rounds."""
    actions = list(actions)
    times = zip(*([seconds(action) for action in actions] for _ in range(rounds)), strict=True)
    return [statistics.median(each) for each in times]


def typical(actions: Iterable[Callable[[], object]], rounds: int = ROUNDS) -> str:
    """Given several actions, the median of their medians and, in brackets, the slowest."""
    times = medians(actions, rounds)
    slowest = f" ({1000 * max(times):,.0f})" if len(times) > 1 else ""
    return f"{1000 * statistics.median(times):,.0f} ms{slowest}"


def spread(times: list[float]) -> str:
    """The median and the 95th percentile."""
    return f"{1000 * statistics.median(times):,.0f} ms (p95 {1000 * statistics.quantiles(times, n=20)[-1]:,.0f})"

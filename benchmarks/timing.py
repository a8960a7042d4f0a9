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


def typical(actions: Iterable[Callable[[], object]], rounds: int = ROUNDS) -> str:
    """Each action's median over the rounds. Given several, their median and, in brackets, the slowest."""
    actions = list(actions)
    times = zip(*([seconds(action) for action in actions] for _ in range(rounds)), strict=True)
    medians = [statistics.median(each) for each in times]
    slowest = f" ({1000 * max(medians):,.0f})" if len(medians) > 1 else ""
    return f"{1000 * statistics.median(medians):,.0f} ms{slowest}"


def spread(times: list[float]) -> str:
    """The median and the 95th percentile."""
    return f"{1000 * statistics.median(times):,.0f} ms (p95 {1000 * statistics.quantiles(times, n=20)[-1]:,.0f})"

"""Turning each stage's own progress into that of a whole training run."""

from collections.abc import Callable, Iterable, Mapping

# Told a stage and the finished fraction of the whole run. It may raise to cancel.
Progress = Callable[[str, float], None]
# Told the finished fraction of one piece of work.
Step = Callable[[float], None]


def silent(_: float) -> None:
    """The step of work that nobody watches."""


def part(step: Step, start: float, end: float) -> Step:
    return lambda fraction: step(start + fraction * (end - start))


class StageProgress:
    """Gives each stage a stretch of the run, in proportion to its usual cost."""

    def __init__(self, stages: Iterable[str], costs: Mapping[str, float], progress: Progress | None) -> None:
        self.costs, self.progress = costs, progress
        self.total = sum(costs[stage] for stage in stages)
        self.done = 0.0

    def begin(self, stage: str) -> Step:
        start = self.done
        self.done += self.costs[stage] / self.total
        if (progress := self.progress) is None:
            return silent
        step = part(lambda fraction: progress(stage, min(fraction, 1.0)), start, self.done)
        step(0.0)
        return step

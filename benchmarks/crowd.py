"""Fifty people at work while the model retrains: 25 clerks and 25 prosecutors, each acting every 3 s or so."""

import random
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import requests

from benchmarks import corpus
from benchmarks.pages import WORDS
from benchmarks.people import Person
from benchmarks.timing import Figures, say, seconds, spread
from tests.installation import Installation
from tests.servers import wait_for

EACH_ROLE = 25
SECONDS = 60
PAUSE = 3

Step = list[Callable[[], object]]  # the requests that one click or keystroke sends


def measure(app: Installation, corpora: Path) -> Figures:
    texts = [text for text, _ in corpus.texts(corpora, 1000, seed=2)]
    days = [_clerk(Person(app.url, f"clerk{n}"), texts[n::EACH_ROLE]) for n in range(EACH_ROLE)]
    days += [_prosecutor(Person(app.url, f"prosecutor{n}")) for n in range(EACH_ROLE)]
    administrator = Person(app.url, "administrator")
    administrator.post("/modelos/retreinar/", {})
    wait_for(lambda: app.shell("print(Run.objects.first().state)") == "running", "the training to start")

    with ThreadPoolExecutor(len(days)) as desks:
        results = list(desks.map(partial(_work, time.monotonic() + SECONDS), days, range(len(days))))
    cancel = re.search(r"/modelos/execucoes/\d+/cancelar/", administrator.get("/modelos/").text)
    assert cancel, "The training ended before the people did. Use more petitions."
    administrator.post(cancel[0], {})

    times = [took for result in results for took in result if took is not None]
    total = sum(map(len, results))
    return {"50 people during a retrain": f"{spread(times)}, {total - len(times)} errors in {total:,} requests"}


def _work(until: float, day: Iterator[Step], seed: int) -> list[float | None]:
    """How long each request took; None for one that failed."""
    draw, times = random.Random(seed), list[float | None]()
    while True:
        time.sleep(draw.uniform(0, 2 * PAUSE))
        if time.monotonic() > until:
            return times
        for request in next(day):
            try:
                times.append(seconds(request))
            except (AssertionError, requests.RequestException) as error:
                say(f"Error: {error}")
                times.append(None)


def _clerk(clerk: Person, texts: list[str]) -> Iterator[Step]:
    for number, text in enumerate(texts):
        yield clerk.visits("/novo/")
        for typed in (text[: len(text) // 2 + 40], text):
            yield [partial(clerk.ask_suggestions, typed), partial(clerk.ask_warnings, typed)]
        yield [partial(clerk.register, text)]
        yield clerk.visits(*(f"/atendimentos/{page}?q={WORDS[number % len(WORDS)]}" for page in ("", "total/")))


def _prosecutor(prosecutor: Person) -> Iterator[Step]:
    while True:
        yield [prosecutor.open_queue]
        for _ in range(5):
            yield [prosecutor.decide, lambda: prosecutor.get(f"/fila/{prosecutor.under_review}/semelhantes/")]
        yield prosecutor.visits("/")
        yield prosecutor.visits("/atendimentos/?area=HEA", "/atendimentos/total/?area=HEA")
        yield prosecutor.visits("/estatisticas/")

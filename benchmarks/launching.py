"""What an operator waits for."""

import statistics
import time

import psutil

from benchmarks.people import Person
from benchmarks.timing import Figures, seconds
from tests.installation import Installation
from tests.servers import wait_for

TEXT = "Falta remédio de pressão no posto de saúde."
SETTLING_SECONDS = 20
IDLE_SECONDS = 60  # in which nearly every periodic job has its turn


def start(app: Installation) -> Figures:
    """Start the app, and leave it running."""
    healthy = seconds(app.start)

    def suggests() -> bool:
        return "<mark" in clerk.post("/novo/sugestoes/", {"text": TEXT}).text

    begin = time.perf_counter()
    clerk = Person(app.url, "clerk0")
    wait_for(suggests, "the first suggestion")
    return {
        "Start, until /healthz answers": f"{healthy:.1f} s",
        "Start, until the first suggestion": f"{healthy + time.perf_counter() - begin:.1f} s",
    }


def idle(app: Installation) -> Figures:
    """Of a running app that nobody uses: its own processes, without Postgres's or Redis's."""

    def spent() -> float:
        supervisor = psutil.Process(app.supervisor.pid)
        return sum(sum(each.cpu_times()[:2]) for each in (supervisor, *supervisor.children(recursive=True)))

    time.sleep(SETTLING_SECONDS)
    before = spent()
    time.sleep(IDLE_SECONDS)
    return {"Idle, as a share of one core": f"{(spent() - before) / IDLE_SECONDS:.1%}"}


def commands(app: Installation) -> Figures:
    """Each on next to no input, so that this is the cost of launching it."""
    one = app.home / "one.csv"
    one.write_text(f"protocolo;relato\nlaunch-1;{TEXT}\n", encoding="utf-8")
    arguments = {
        "manage help": ["manage", "help"],
        "manage import_petitions": ["manage", "import_petitions", one, "--unit", "Promotoria 0"],
        "manage triage": ["manage", "triage", one],
        "classifier --help": ["classifier", "--help"],
    }

    def launch(words: list[object]) -> float:
        return statistics.median(seconds(lambda: app.run(*words).check_returncode()) for _ in range(3))

    return {f"`{name}`": f"{launch(words):.1f} s" for name, words in arguments.items()}

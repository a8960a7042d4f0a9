"""What one person waits for, on an otherwise idle installation."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from urllib.parse import quote

from benchmarks import corpus
from benchmarks.people import Person
from benchmarks.sites import prepare_queue
from benchmarks.timing import Figures, seconds, spread, typical
from tests.installation import Installation

DECIDE = "Save a decision and get the next petition"
LIST = "Filtered list page"
SEARCH = "Text search"

TIMES = 40
# From one text in six down to none at all.
WORDS = [
    "saúde",
    "escola",
    "agricultura familiar",
    "transporte",
    "meio ambiente",
    "remédio",
    "quilombola",
    "ferrovia",
    "zabumba",
]
REPORTS = {
    "demand": ["period", "area", "comarca", "channel"],
    "backlog": ["unit"],
    "validation": ["period", "area"],
    "receipt": ["period", "unit"],
    "returns": ["area"],
    "corrections": ["area", "period"],
}
ADMINISTRATION = [
    "modelos",
    "auditoria",
    "usuarios",
    "areas",
    "unidades",
    "regras",
    "regras/lacunas",
    "plantao",
    "importacoes",
    "sistema",
    "configuracoes",
    "modelos/automatico",
]


def measure(app: Installation, corpora: Path) -> Figures:
    prepare_queue(app, TIMES + 5)
    names = ("prosecutor0", "local", "clerk0", "manager", "administrator")
    prosecutor, local, clerk, manager, administrator = (Person(app.url, name) for name in names)
    texts = [text for text, _ in corpus.texts(corpora, TIMES, seed=1)]
    last_week = date.today() - timedelta(days=7)
    filters = [
        "area=HEA", "channel=phone", "state=waiting", "only=priority", "comarca=Comarca+7", f"since={last_week}",
        "area=EDU&channel=email&only=validated", "only=urgent", "only=overdue",
    ]  # fmt: skip
    searches = [f"q={quote(words)}" for words in WORDS]
    lists, found = ([f"/atendimentos/?{query}" for query in queries] for queries in (filters, searches))
    reports = [f"/estatisticas/?report={name}&by={by}" for name, splits in REPORTS.items() for by in splits]

    decisions, reviewed = decision_times(prosecutor)
    clerk.ask_suggestions(texts[0])
    figures = {
        DECIDE: spread(decisions),
        LIST: typical(prosecutor.visits(*lists)),
        SEARCH: typical(prosecutor.visits(*found)),
        "Lists and searches, in a small unit": typical(local.visits(*lists, *found)),
        "A list's total, which follows the page": typical(
            prosecutor.visits(*(f"/atendimentos/total/?{query}" for query in filters + searches)), 3
        ),
        "Live suggestions with keywords": _each(clerk.ask_suggestions, texts),
        "The same, for 600 words": _each(
            clerk.ask_suggestions, [_words(texts[n:] + texts, 600) for n in range(15)]
        ),
        "Warnings at intake": _each(clerk.ask_warnings, texts),
        "Similar petitions": _each(prosecutor.get, [f"/fila/{pk}/semelhantes/" for pk in reviewed]),
        "A petition's page": _each(prosecutor.get, [f"/atendimentos/{pk}/" for pk in reviewed]),
        "Home, queue, inbox, form, look-up": typical(
            [
                *prosecutor.visits("/", "/fila/", "/encaminhamentos/", "/historico/"),
                *local.visits("/", "/fila/"),
                *clerk.visits("/", "/novo/", "/consulta/?q=2027-000500", "/consulta/?q=Maria+da+Silva"),
            ]
        ),
        "Statistics": typical(manager.visits("/estatisticas/", *reports), 3),
        "Models and administration": typical(administrator.visits(*(f"/{page}/" for page in ADMINISTRATION)), 3),
        "API: list, search, one petition": _api(app),
    }
    # Last, because the workers then have these to read.
    return figures | {"Register a petition": _each(clerk.register, texts[:20])}


def decision_times(prosecutor: Person) -> tuple[list[float], list[int]]:
    """Only answers that bring a petition with its highlights count, which leaves out the blind ones."""
    prosecutor.open_queue()
    times, reviewed = [], []
    for _ in range(TIMES):
        took = seconds(prosecutor.decide)
        if "<mark" in prosecutor.queue:
            times.append(took)
            reviewed.append(prosecutor.under_review)
    assert len(times) > TIMES / 2, "Most petitions came without highlights"
    return times, reviewed


def _words(texts: list[str], count: int) -> str:
    return " ".join(" ".join(texts).split()[:count])


def _api(app: Installation) -> str:
    system = Person(app.url, "clerk0")
    token = app.shell("from benchmarks.population import token; print(token())")
    system.session.headers["Authorization"] = f"Bearer {token}"
    pk = system.get("/api/v1/petitions/?limit=1").json()["results"][0]["id"]
    return typical(system.visits(*(f"/api/v1/petitions/{tail}" for tail in ("?area=HEA", "?q=escola", f"{pk}/"))))


def _each(action: Callable[[str], object], arguments: list[str]) -> str:
    return spread([seconds(partial(action, argument)) for argument in arguments])

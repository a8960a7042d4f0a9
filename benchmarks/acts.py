"""Acts on several petitions, and the pages of hand-off, aides, management and citizens. It changes the office."""

import re
import uuid
from collections.abc import Callable
from functools import partial
from itertools import batched

from benchmarks.people import Person
from benchmarks.timing import Figures, seconds, spread, typical
from tests.installation import Installation
from tests.servers import wait_for

TIMES, REPORTS, RECEIVED = 5, 40, 25


def measure(app: Installation) -> Figures:
    app.shell("from benchmarks.population import switch_features_on; switch_features_on()")
    names = ("prosecutor1", "local", "aide", "manager", "administrator")
    prosecutor, local, aide, manager, administrator = (Person(app.url, name) for name in names)

    def waiting(count: int) -> list[tuple[int, int, int]]:
        """Each one's id, revision and length."""
        code = f"from benchmarks.population import last_in_queue; last_in_queue({count})"
        return [tuple(map(int, line.split())) for line in app.shell(code).splitlines()]

    figures = {
        f"Decide {REPORTS} reports of one fact": _each(
            partial(_join, prosecutor), list(batched(waiting(REPORTS * 3), REPORTS, strict=True))
        )
    }
    rows = waiting(3 * TIMES)
    to_split, to_recuse, to_print = batched(rows, TIMES, strict=True)
    figures["Open the split page"] = typical(
        prosecutor.visits(*(f"/atendimentos/{pk}/desmembrar/" for pk, *_ in to_split)), 3
    )
    figures["Split in two"] = _each(partial(_split, prosecutor), to_split)
    figures["Recuse oneself"] = _each(
        lambda row: prosecutor.post(f"/atendimentos/{row[0]}/impedimentos/declarar/", {}), to_recuse
    )
    for pk, revision, _length in to_print:
        prosecutor.post(f"/fila/{pk}/decidir/", {"revision": revision, "area": "HEA"})
    figures["Make a PDF, until it is downloaded"] = _each(partial(_print, prosecutor), to_print)

    prosecutor.post("/fila/filtro/", {"area": "EDU", "comarca": "Comarca 3"})
    figures["Open a narrowed queue"] = typical(prosecutor.visits("/fila/"))
    prosecutor.post("/fila/filtro/", {})
    aide.queue = aide.get("/preparar/").text
    figures["Propose as an aide, and get the next"] = spread([seconds(partial(_propose, aide)) for _ in range(20)])

    sent = app.shell(f"from benchmarks.population import send_to_local; send_to_local({3 * RECEIVED})").split()
    figures["The inbox, and a petition in it"] = typical(
        local.visits("/encaminhamentos/", f"/encaminhamentos/{sent[0]}/")
    )
    figures[f"Receive {RECEIVED} at once"] = _each(
        partial(_receive, local), list(batched(sent, RECEIVED, strict=True))
    )
    figures["A manager's home, backlog and spikes"] = typical(
        manager.visits("/", "/acervo/", "/acervo/redistribuir/", "/grupos/picos/"), 3
    )
    figures["Answers, channels and regions"] = typical(
        [
            *prosecutor.visits("/respostas/", "/restritos/"),
            *administrator.visits("/canais/", "/canais/email/", "/plantao/regioes/"),
        ]
    )
    figures["A citizen's form and status page"] = typical(local.visits("/cidadao/", "/cidadao/acompanhar/"))
    return figures


def _each[T](action: Callable[[T], object], arguments: list[T] | tuple[T, ...]) -> str:
    times = sorted(seconds(partial(action, argument)) for argument in arguments)
    return f"{1000 * times[len(times) // 2]:,.0f} ms ({1000 * times[-1]:,.0f})"


def _join(person: Person, rows: tuple[tuple[int, int, int], ...]) -> None:
    (pk, revision, _length), *others = rows
    choice = {"revision": revision, "area": "HEA", "same": [f"{other[0]}:{other[1]}" for other in others]}
    assert "desfazer-juntas" in person.post(f"/fila/{pk}/decidir-juntas/", choice).text, "It was refused"


def _split(person: Person, row: tuple[int, int, int]) -> None:
    pk, revision, length = row
    parts = {"part-1": f"text:0:0:{length // 2}", "part-2": f"text:0:{length // 2}:{length}"}
    data = parts | {"revision": revision, "area-1": "HEA", "area-2": "EDU"}
    person.get(person.post(f"/atendimentos/{pk}/desmembrar/", data).headers["HX-Redirect"])


def _print(person: Person, row: tuple[int, int, int]) -> None:
    path = f"/atendimentos/{row[0]}/pdf/"
    person.post(path, {"letter": "Encaminho o atendimento anexo."})
    link = wait_for(lambda: re.search(rf'href="({path}\d+/)"', person.get(f"{path}andamento/").text), "the PDF")
    assert person.get(link[1]).content.startswith(b"%PDF")


def _propose(aide: Person) -> None:
    pk, revision = (
        re.findall(pattern, aide.queue)[0] for pattern in (r"/preparar/(\d+)/propor/", r'"revision" value="(\d+)"')
    )
    aide.queue = aide.post(f"/preparar/{pk}/propor/", {"revision": revision, "area": "HEA"}).text
    assert f"/preparar/{pk}/retirar/" in aide.queue, "It was refused"


def _receive(person: Person, ids: tuple[str, ...]) -> None:
    numbers = {f"number-{pk}": uuid.uuid4().hex for pk in ids}
    assert f"{len(ids)} atendimentos" in person.post("/encaminhamentos/receber/", numbers | {"petition": ids}).text

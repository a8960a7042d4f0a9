"""Import, export, backup and restore of real text, each timed from the launch of its command."""

import csv
import os
import resource
import sys
import time
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import requests

from benchmarks import corpus
from benchmarks.timing import Figures, seconds
from tests.installation import Installation
from tests.servers import wait_for

CITIES = ("Curitiba", "Londrina", "Maringá", "Ponta Grossa", "Irati")
SIGN_IN = """
from django.test import Client
user = User.objects.create(username="exporter", is_prosecutor=True)
user.units.set(Unit.objects.all())
client = Client()
client.force_login(user)
print(client.cookies.output(attrs=[], header="", sep=";"))
"""


def write_table(path: Path, corpora: Path, size: int) -> None:
    """As an office would export it: semicolons, Portuguese names and dates with the day first."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(["Nº Protocolo", "Data", "Descrição do Fato", "Área de Atuação", "Município"])
        for n, (text, label) in enumerate(corpus.texts(corpora, size)):
            day = date(2025, 1, 1) + timedelta(days=n * 365 // size)
            writer.writerow([f"{n:08}", f"{day:%d/%m/%Y}", text, label, CITIES[n % len(CITIES)]])


def prepare(app: Installation, corpora: Path, size: int) -> Path:
    """Give a new installation its tables, and return a file to import."""
    app.manage("migrate")
    write_table(table := app.home / "table.csv", corpora, size)
    return table


def measure(app: Installation, corpora: Path, size: int) -> Figures:
    table, output, backup = prepare(app, corpora, size), app.home / "export", app.home / "backup.zip"
    run, export = partial(_described, app), ("export_petitions", "--output", output, "--format")
    return {
        "Import": run("import_petitions", table, "--create-areas"),
        "Import the same file again": run("import_petitions", table),
        "Export": run(*export, "csv"),
        "Export as JSONL": run(*export, "jsonl"),
        "Export as XLSX": run(*export, "xlsx"),
        "Back up": run("backup", backup),
        "Restore": run("restore", backup, "--replace"),
        "Export in the browser, with an audit entry a petition": f"{download(app):.1f} s",
    }


def command(app: Installation, *arguments: object) -> tuple[float, resource.struct_rusage]:
    start = time.perf_counter()
    _, status, usage = os.wait4(app.spawn("manage", *arguments).pid, 0)
    elapsed = time.perf_counter() - start
    assert status == 0, app.log
    return elapsed, usage


def _described(app: Installation, *arguments: object) -> str:
    elapsed, usage = command(app, *arguments)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{elapsed:.1f} s (CPU {usage.ru_utime + usage.ru_stime:.1f} s, {megabytes:.0f} MB)"


def download(app: Installation) -> float:
    session = requests.Session()
    session.headers["Cookie"] = app.shell(SIGN_IN)

    def answers() -> bool:
        try:
            return session.get(f"{app.url}/exportar/?q=inexistente", allow_redirects=False).status_code == 200
        except requests.ConnectionError:
            return False

    def read_all() -> None:
        with session.get(f"{app.url}/exportar/?format=csv", stream=True) as response:
            assert sum(map(len, response.iter_content(2**16))) > (app.home / "table.csv").stat().st_size

    app.spawn("web", "--port", app.port)
    wait_for(answers, "the web server")
    return seconds(read_all)

"""The same work in Label Studio: its default server, on Postgres, through its API."""

import os
import secrets
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import psycopg
import requests

from benchmarks import corpus
from benchmarks.pages import DECIDE, LIST, SEARCH, TIMES, WORDS
from benchmarks.sites import KeptPostgres
from benchmarks.timing import medians, say, seconds
from tests.installation import ROOT
from tests.servers import free_port, wait_for

IMPORT, EXPORT = "Import", "Export"
WHOLE_PAGE = "The same, with the whole page around ours"
VERSION = "1.23.2"
PYTHON = "<3.14"  # the NumPy that it needs has no build for later ones
CHANNELS = ["in_person", "phone", "email", "whatsapp", "letter", "ombudsman", "official_letter", "other"]
NO_TELEMETRY = {"COLLECT_ANALYTICS": "0", "LATEST_VERSION_CHECK": "0", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}


class Client:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.session = url, requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Token {token}"

    def __call__(self, method: str, path: str, body: Any = None) -> requests.Response:
        response = self.session.request(method, self.url + path, json=body)
        response.raise_for_status()
        return response

    def answers(self) -> bool:
        try:
            return self("GET", "/health/").ok
        except requests.ConnectionError:
            return False


def measure(work: Path, corpora: Path, postgres: KeptPostgres, size: int, *, export: bool) -> dict[str, float]:
    tasks = [
        {"text": text, "area": label, "channel": CHANNELS[n % len(CHANNELS)]}
        for n, (text, label) in enumerate(corpus.texts(corpora, size))
    ]
    areas = sorted({task["area"] for task in tasks})
    choices = "".join(f"<Choice value={quoteattr(area)}/>" for area in areas)
    layout = (
        f'<View><Text name="text" value="$text"/><Choices name="area" toName="text">{choices}</Choices></View>'
    )
    with _server(work, postgres) as call:
        project = call("POST", "/api/projects/", {"title": "Benchmark", "label_config": layout}).json()["id"]
        figures = {IMPORT: seconds(partial(call, "POST", f"/api/projects/{project}/import", tasks))}
        with psycopg.connect(postgres.database("label_studio", keep=True), autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")  # as autovacuum soon would

        def page(field: str, operator: str, value: str) -> partial[requests.Response]:
            item = {"filter": f"filter:tasks:data.{field}", "operator": operator, "type": "String", "value": value}
            view = {"project": project, "data": {"filters": {"conjunction": "and", "items": [item]}}}
            view_id = call("POST", "/api/dm/views/", view).json()["id"]
            get = partial(call, "GET", f"/api/tasks/?project={project}&view={view_id}&page=1&page_size=25")
            assert get().json()["total"] < size, "The filter was not applied"
            return get

        def label_and_get_next() -> None:
            nonlocal task
            result = [{"from_name": "area", "to_name": "text", "type": "choices", "value": {"choices": areas[:1]}}]
            call("POST", f"/api/tasks/{task}/annotations/", {"result": result})
            task = next_task()

        def next_task() -> int:
            return call("GET", f"/api/projects/{project}/next/").json()["id"]

        task = next_task()
        figures[DECIDE] = statistics.median([seconds(label_and_get_next) for _ in range(TIMES)])
        lists = [page("area", "equal", area) for area in areas[:3]] + [page("channel", "equal", "phone")]
        figures[LIST] = figures[WHOLE_PAGE] = statistics.median(medians(lists))
        figures[SEARCH] = statistics.median(medians([page("text", "contains", words) for words in WORDS], 3))
        if export:
            path = f"/api/projects/{project}/export?exportType=CSV&download_all_tasks=true"
            figures[EXPORT] = seconds(partial(call, "GET", path))
    return figures


@contextmanager
def _server(work: Path, postgres: KeptPostgres) -> Iterator[Client]:
    folder = work / "label_studio"
    program = folder / "venv" / "bin" / "label-studio"
    if not program.exists():
        say(f"Installing Label Studio {VERSION}")
        uv, venv = shutil.which("uv") or ROOT / ".uv/bin/uv", folder / "venv"
        subprocess.run([uv, "venv", "--clear", "--python", PYTHON, venv], check=True)
        subprocess.run([uv, "pip", "install", "--quiet", "--python", venv, f"label-studio=={VERSION}"], check=True)
    postgres.database("label_studio")
    port, token = free_port(), secrets.token_hex(20)
    database = {
        "NAME": "label_studio",
        "USER": "triagem",
        "PASSWORD": postgres.password,
        "HOST": "127.0.0.1",
        "PORT": str(postgres.port),
    }
    variables = {"PATH": os.environ["PATH"], "HOME": str(folder), "DJANGO_DB": "default", **NO_TELEMETRY}
    variables |= {f"POSTGRE_{name}": value for name, value in database.items()}
    options = (
        f"start --no-browser --internal-host 127.0.0.1 --port {port} --enable-legacy-api-token"
        f" --username benchmark@example.org --password {secrets.token_hex()} --user-token {token}"
    )
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen([program, *options.split()], env=variables, cwd=folder, stdout=log, stderr=log) as server,
    ):
        try:
            client = Client(f"http://127.0.0.1:{port}", token)
            wait_for(client.answers, "Label Studio", 600)
            yield client
        finally:
            server.terminate()

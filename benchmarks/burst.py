"""How soon a threat in lay words is flagged and mailed, during and after a burst, with history still unread.

python -m benchmarks.burst CORPORA --work FOLDER [--postgres]
"""

import argparse
import csv
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import requests

from benchmarks import corpus, sites
from benchmarks.timing import say, seconds
from petitions.config import cli
from tests.installation import Installation
from tests.servers import wait_for
from tests.smtp import MailServer

THREAT = "Os caras da facção avisaram que vão passar o meu sobrinho hoje à noite."
CLIENTS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="keeps the starter model between runs")
    parser.add_argument("--postgres", action="store_true", help="with Redis, in place of SQLite and files")
    parser.add_argument("--petitions", type=int, default=3_000)
    parser.add_argument("--history", type=int, default=200_000)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)

    with ExitStack() as stack:
        mail = stack.enter_context(MailServer())
        postgres = stack.enter_context(sites.KeptPostgres(options.work / "postgres")) if options.postgres else None
        app = stack.enter_context(sites.installation(options.work / "burst", postgres))
        app.environment |= {"EMAIL_URL": f"smtp://127.0.0.1:{mail.port}", "API_RATE_LIMIT": "1000000"}
        app.manage("restore", sites.starter_backup(options.work))
        os.environ.update(app.environment, DJANGO_SETTINGS_MODULE="petitions.config.settings")
        cli.set_up(migrating=False)
        import_history(app, options.corpora, options.history)
        burst(app.start(), [text for text, _ in corpus.texts(options.corpora, options.petitions, seed=1)])
        assert mail.messages


def import_history(app: Installation, corpora: Path, count: int) -> None:
    say(f"Importing {count:,} rows")
    with (path := app.home / "history.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([f"H{number}", text] for number, (text, _) in enumerate(corpus.texts(corpora, count)))
        csv.writer(file).writerows([["protocolo", "relato"], *rows])
    app.manage("import_petitions", path)


def burst(app: Installation, texts: list[str]) -> None:
    from petitions.api import tokens
    from petitions.jobs.queues import SHORT, backlog
    from petitions.office.models import Unit, User
    from petitions.records.models import Alert, Petition

    prosecutor = User.objects.create(username="p", email="p@mp.example", is_prosecutor=True, is_administrator=True)
    prosecutor.units.set(Unit.objects.all())
    headers = {"Authorization": f"Bearer {tokens.issue(prosecutor, prosecutor, 'burst', ['create'])}"}

    def register(text: str, **fields: str) -> None:
        body = {"text": text, "channel": "ombudsman", **fields}
        requests.post(f"{app.url}/api/v1/petitions/", json=body, headers=headers, timeout=60).raise_for_status()

    def threaten(when: str) -> None:
        start = time.perf_counter()
        register(THREAT, external_id=when)
        alerts = Alert.objects.filter(petition__external_id=when, petition__urgent_reason="model")
        wait_for(alerts.exists, "the flag", 600)
        flagged = time.perf_counter() - start
        wait_for(alerts.filter(mailed=True).exists, "the mail", 600)
        mailed = time.perf_counter() - start
        unread = Petition.objects.filter(screened=False, state="history").count()
        print(
            f"{when}: flagged in {flagged:.1f} s, mailed in {mailed:.1f} s, "
            f"{unread:,} imported rows unread, {backlog(SHORT):,} messages queued"
        )

    def send_all() -> None:
        with ThreadPoolExecutor(CLIENTS) as clients:
            sent = [clients.submit(register, text) for text in texts]
            sent[len(sent) // 2].result()
            threaten("During the burst")
        for request in sent:
            request.result()

    threaten("As the workers start")
    print(f"{len(texts):,} petitions registered in {seconds(send_all):.0f} s")
    threaten("After the burst")
    unscreened = Petition.objects.filter(screened=False, batch=None)
    print(f"All screened {seconds(lambda: wait_for(lambda: not unscreened.exists(), 'all', 600)):.1f} s later")


if __name__ == "__main__":
    main()

"""Time the reports and precedents beside a petition: python -m benchmarks.related_speed CORPORA

Each page is timed whole, in one process and without HTTP. The open petitions are of every age, a central desk
holds 60% of all, and one municipality has a fifth of them.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

from benchmarks.sites import KeptPostgres
from benchmarks.timing import say, spread

UNITS, TOWNS, A_DAY, TEXTS, TIMED = 40, 400, 330, 1000, 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--open", type=int, default=10_000)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="fill it once, and use it again in later runs")
    options = parser.parse_args()
    lines = (options.corpora / "participativo" / "train.jsonl").read_text(encoding="utf-8").splitlines()
    with ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(TemporaryDirectory()))
        name = f"{'postgres' if options.postgres else 'sqlite'}_{options.size}_{options.open}"
        home = folder.resolve() / name
        if not (is_filled := (home / "filled").exists()):
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir(parents=True)
        folder.chmod(0o711)  # Postgres may run as another user
        os.environ["TRIAGEM_HOME"] = str(home)
        os.environ["DJANGO_SETTINGS_MODULE"] = "petitions.config.settings"
        os.environ["TRIAGEM_ENCODER"] = "none"
        os.environ.pop("DATABASE_URL", None)
        if options.postgres:
            postgres = stack.enter_context(KeptPostgres(home.with_name("postgres")))
            os.environ["DATABASE_URL"] = postgres.database(name, keep=is_filled)
        django.setup()
        call_command("migrate", verbosity=0)
        if not is_filled:
            fill([json.loads(line)["text"] for line in lines[:TEXTS]], options.size, options.open)
            (home / "filled").touch()
        measure()


def fill(texts: list[str], size: int, still_open: int) -> None:
    """Only what the ranking reads. Petitions that have no fingerprint get a short text, to save the disk."""
    from django.db import connection, transaction
    from django.utils import timezone

    from benchmarks import fingerprints
    from petitions.groups.fingerprints import NEWEST
    from petitions.lib import bulk
    from petitions.office.models import Unit, User
    from petitions.records.models import Channel, Petition, Source, State

    units = [Unit.objects.get(), *(Unit.objects.create(name=f"Promotoria {n}") for n in range(UNITS))]
    for name, unit in (("central", units[0]), ("local", units[1])):
        User.objects.create(username=name, name=name, is_prosecutor=True).units.add(unit)
    draw, now = random.Random(0), timezone.now()
    waiting = {*draw.sample(range(size), still_open // 2), *range(size - still_open // 2, size)}
    template = Petition(channel=Channel.PHONE, screened=True, scored=True, matter=[], key=None)
    names = [field.attname for field in Petition._meta.concrete_fields[1:]]
    shared = {name: getattr(template, name) for name in names}
    decided = shared | {"state": State.VALIDATED, "area_id": "HEA", "source": Source.SEEN}

    def row(n: int) -> list:
        values = (shared if n in waiting else decided) | {
            "text": draw.choice(texts) if n in waiting or n >= size - NEWEST else "Relato antigo.",
            "unit_id": (units[0] if draw.random() < 0.6 else draw.choice(units[1:])).pk,
            "municipality": f"Cidade {0 if draw.random() < 0.2 else draw.randrange(TOWNS)}",
            "received": now - timedelta(days=(size - n) / A_DAY),
        }
        return list(values.values())

    say("Filling")
    with transaction.atomic():
        bulk.insert(Petition, names, map(row, range(size)))
    fingerprints.fill(texts)
    if connection.vendor == "postgresql":  # as autovacuum would have done long ago
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")


def measure() -> None:
    from django.db import connection
    from django.test import Client
    from django.urls import reverse

    from petitions.groups import pool, tasks
    from petitions.groups.models import Fingerprint
    from petitions.office.models import User
    from petitions.records.models import Petition

    counts = Petition.objects.count(), Petition.objects.open().count(), Fingerprint.objects.count()
    print("{}: {:,} petitions, {:,} open, {:,} fingerprints".format(connection.vendor, *counts))

    def timed(title: str, actions: list) -> None:
        wall, cpu = [], []
        for action in actions:
            began = time.perf_counter(), time.process_time()
            action()
            wall.append(time.perf_counter() - began[0])
            cpu.append(time.process_time() - began[1])
        print(
            f"{title}: {spread(wall[1:])}, {1000 * statistics.median(cpu[1:]):.0f} ms of this process's CPU;",
            end="",
        )
        print(f" the first, {1000 * wall[0]:,.0f} ms")

    def get(client: Client, url: str) -> None:
        assert client.get(url).status_code == 200

    def load() -> None:
        pool.forget()
        pool.compare(Fingerprint.objects.earliest("pk").value)

    timed("loading the fingerprints, which a thread does ahead of need", [load] * 3)
    for user in User.objects.order_by("pk"):
        client = Client(SERVER_NAME="localhost")
        client.force_login(user)
        ids = Petition.objects.decidable_by(user).open().order_by("-received").values_list("pk", flat=True)[:TIMED]
        for page in ("related", "similar"):
            urls = [reverse(page, args=[pk]) for pk in ids]
            timed(f"{page}, for the {user.username} unit", [lambda c=client, url=url: get(c, url) for url in urls])
    timed(f"the poll, every {tasks.fingerprint_open_petitions.polled.seconds} s", [tasks.is_anyone_at_work] * 4)
    for task in (tasks.fingerprint_open_petitions, tasks.fingerprint_decided_petitions, tasks.forget_fingerprints):
        timed(f"{task.__name__}, idle, every {task.every} s", [task] * 4)


if __name__ == "__main__":
    main()

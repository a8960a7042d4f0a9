"""Postgres as an office's own administrators may have set it up."""

import re
from functools import partial

import psycopg
import pytest
import yaml

from petitions.config import webserver
from tests.installation import ROOT, Installation
from tests.plugin import running
from tests.servers import PgBouncer

READ_IN_CHUNKS = "print(len(list(Area.objects.iterator(chunk_size=2))))"
POSTGRES = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]["postgres"]


@pytest.fixture
def pgbouncer(postgres):
    yield from running(partial(PgBouncer, postgres))


@pytest.mark.slow
def test_behind_pgbouncer_processes_migrate_in_turn_and_leave_no_lock(tmp_path, postgres, pgbouncer):
    database = postgres.new_database()
    with Installation(tmp_path, DATABASE_URL=pgbouncer.url_for(database)) as installation:
        together = [installation.spawn("manage", "shell", "-v0", "-c", READ_IN_CHUNKS) for _ in range(2)]
        assert [process.wait(120) for process in together] == [0, 0], installation.log
        assert installation.log.split() == ["18", "18"]
    with psycopg.connect(database) as direct:
        assert direct.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'").fetchone() == (0,)


def test_a_database_that_is_not_utf8_is_refused_with_the_remedy(tmp_path, postgres):
    result = Installation(tmp_path, DATABASE_URL=postgres.new_database("LATIN1")).run("manage", "first_run_link")
    assert result.returncode == 1
    assert "LATIN1" in result.stderr and "createdb --encoding UTF8" in result.stderr


def test_compose_has_connections_for_six_web_containers_and_their_workers():
    allowed = int(re.search(r"max_connections=(\d+)", POSTGRES["command"])[1])
    assert allowed >= 6 * webserver.MAX_PROCESSES * webserver.THREADS + 50


def test_compose_opens_an_older_volume_with_the_postgres_that_made_it():
    """An `.env` of 1.0.0 names no version, and its volume is the data folder of Postgres 17."""
    assert POSTGRES["image"] == "postgres:${POSTGRES_VERSION:-17}"
    assert POSTGRES["volumes"] == [f"database:{POSTGRES['environment']['PGDATA']}"]

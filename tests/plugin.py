"""Fixtures for real servers and processes, and `pytest --postgres`. It loads before Django's settings do."""

import fcntl
import gc
import os
import shutil
from contextlib import ExitStack

import pytest

from tests.installation import OPERATORS_OWN, QUICK, Installation
from tests.servers import NotInstalled, Postgres, Redis

DATABASE_FIXTURES = {"db", "transactional_db"}
ABSENT = pytest.StashKey[NotInstalled]()


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run the database tests on a new Postgres")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    # Tests must never reach the database, broker or mail server of a real installation.
    for name in [name for name in os.environ if name.startswith(OPERATORS_OWN)]:
        del os.environ[name]
    # Tests keep every core busy, so a library's threads would only wait for each other.
    os.environ |= {"OMP_NUM_THREADS": "1", "LOKY_MAX_CPU_COUNT": "1"}
    gc.set_threshold(20_000)  # as the `triagem` command does
    if early_config.known_args_namespace.postgres:
        servers = ExitStack()
        early_config.add_cleanup(servers.close)
        try:
            os.environ["DATABASE_URL"] = servers.enter_context(Postgres()).url
        except NotInstalled as error:
            early_config.stash[ABSENT] = error


def pytest_collection_modifyitems(config, items):
    if config.option.postgres:
        config.hook.pytest_deselected(items=[item for item in items if not depends_on_database(item)])
        items[:] = filter(depends_on_database, items)
    # The slowest files go first, so that no worker is left with one at the end.
    slow = {
        item.path for item in items if "new_installation" in item.fixturenames or "browser" in item.fixturenames
    }
    items.sort(key=lambda item: item.path not in slow)


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks all that was imported


def pytest_runtest_setup(item):
    if error := item.config.stash.get(ABSENT, None):
        go_without(error)


def depends_on_database(item):
    uses_it = DATABASE_FIXTURES.intersection(item.fixturenames) or item.get_closest_marker("django_db")
    return bool(uses_it) and "browser" not in item.fixturenames and not item.get_closest_marker("once")


def go_without(error):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def running(server_class):
    try:
        server = server_class()
    except NotInstalled as error:
        go_without(error)
    with server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    yield from running(Postgres)


@pytest.fixture(scope="session")
def redis():
    yield from running(Redis)


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """Give a folder that `fill` fills once in a run, in whichever of xdist's workers asks first."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent

    def make(name, fill):
        folder, done = shared / name, shared / f"{name}.done"
        with (shared / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                folder.mkdir(exist_ok=True)
                fill(folder)
                done.touch()
        return folder

    return make


@pytest.fixture(scope="session")
def new_installation(made_once):
    """Make a quick installation, not yet started. On SQLite, its database is a copy of a migrated one."""

    def make(folder, **variables):
        installation = Installation(folder, **QUICK | variables)
        if "DATABASE_URL" not in variables:
            migrated = made_once("migrated", lambda folder: Installation(folder).manage("migrate"))
            installation.home.mkdir(mode=0o700)
            shutil.copy(migrated / "home/triagem.sqlite3", installation.home)
        return installation

    return make


@pytest.fixture
def installation(new_installation, tmp_path):
    with new_installation(tmp_path / "installation") as installation:
        yield installation

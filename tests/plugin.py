"""Fixtures for real servers and processes, and `pytest --postgres`. It loads before Django's settings do."""

import os
from contextlib import ExitStack

import pytest

from tests.installation import OPERATORS_OWN, Installation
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


@pytest.fixture
def installation(tmp_path):
    """A new installation on SQLite, not yet started."""
    with Installation(tmp_path / "installation") as installation:
        yield installation

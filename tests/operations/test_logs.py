import errno
import logging

import pytest

from petitions.config.logs import RedactingFormatter
from petitions.jobs.queues import SHORT, job

SECRET = "ele me ameaçou"


@job(SHORT)
def read_aloud(text):
    try:
        int(text)
    except ValueError as error:
        raise RuntimeError(text) from error


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(RedactingFormatter("%(name)s %(message)s"))
    return caplog


def test_a_failed_task_is_logged_with_its_place_and_without_its_text(db, log):
    read_aloud.apply([SECRET])
    assert SECRET not in log.text
    for clue in (read_aloud.name, "int(text)", "ValueError", "RuntimeError"):
        assert clue in log.text


def test_the_web_server_logs_no_query_string(log):
    logging.getLogger("gunicorn.error").error("Error handling request %s %s", "GET", f"/busca/?q={SECRET}")
    assert log.text == "gunicorn.error Error handling request … …\n"


def test_a_one_time_key_in_an_address_is_not_logged(db, client, log):
    assert client.get("/primeiro-acesso/0123456789abcdef/").status_code == 404
    assert "/primeiro-acesso/<" in log.text
    assert "0123456789abcdef" not in log.text


def test_a_system_error_keeps_its_cause_and_loses_its_file_name(log):
    logging.getLogger("petitions").warning("Could not save: %s", OSError(errno.ENOSPC, "full", f"{SECRET}.pdf"))
    assert log.text == "petitions Could not save: OSError (No space left on device)\n"

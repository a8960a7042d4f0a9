import re
import shutil
import signal
import socket

import psutil
import pytest
import requests

from tests.installation import is_alive
from tests.servers import wait_for


@pytest.mark.slow
def test_a_first_start_serves_the_link_and_ctrl_c_stops_everything(installation):
    shutil.rmtree(installation.home)
    del installation.environment["DJANGO_SETTINGS_MODULE"]
    installation.start()
    link = re.search(r"http://\S+/primeiro-acesso/\S+", installation.log)[0]
    assert link.startswith(installation.url)
    assert requests.get(link).status_code == 200
    assert requests.get(f"{installation.url}/static/css/base.css").status_code == 200
    assert all(path.stat().st_mode & 0o077 == 0 for path in installation.home.glob("*.sqlite3"))

    second = installation.run("serve", "--port", installation.port + 1)
    assert (second.returncode, "already running" in second.stderr) == (1, True)

    family = psutil.Process(installation.supervisor.pid).children(recursive=True)
    installation.supervisor.send_signal(signal.SIGINT)
    assert installation.supervisor.wait() == 0
    wait_for(lambda: not any(map(is_alive, family)), "every process to end", 15)
    assert not (installation.home / "queues").exists()


def test_killing_the_supervisor_leaves_no_orphan(installation):
    installation.start()
    family = psutil.Process(installation.supervisor.pid).children(recursive=True)
    assert len(family) > 5
    installation.supervisor.kill()
    wait_for(lambda: not any(map(is_alive, family)), "every process to end", 15)


def test_a_busy_port_is_named(installation):
    with socket.create_server(("127.0.0.1", installation.port)):
        result = installation.run("--port", installation.port)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Cannot listen on port {installation.port}: Address already in use")


def test_the_demo_leaves_an_offices_folder_alone(installation):
    installation.shell("User.objects.create(username='ana')")
    assert installation.run("demo", "--port", installation.port).returncode == 1
    assert installation.shell("print(User.objects.count(), Petition.objects.count())") == "1 0"


def test_an_unreachable_database_is_explained(installation):
    installation.environment["DATABASE_URL"] = f"postgres://ana:senha@127.0.0.1:{installation.port}/triagem"
    result = installation.run("manage", "retrain")
    assert result.returncode == 1
    assert result.stderr.startswith("The database could not be opened")
    assert "senha" not in result.stderr

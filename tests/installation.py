"""The app as an operator runs it: real processes, a data folder and a port of its own."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import requests

from tests.servers import free_port, wait_for

ROOT = Path(__file__).resolve().parents[1]
TRIAGEM = [sys.executable, "-P", "-m", "petitions.config.cli"]
OPERATORS_OWN = ("DATABASE_URL", "CELERY_", "DJANGO_", "EMAIL_", "OIDC_", "SECRET_KEY", "TRIAGEM_")
QUICK = {"DJANGO_SETTINGS_MODULE": "tests.quick_settings", "TRIAGEM_MODEL": "linear"}


class Installation:
    """Whatever is started inside `with` stops on the way out. Keywords are environment variables."""

    def __init__(self, folder, **variables):
        folder.mkdir(parents=True, exist_ok=True)
        self.home = Path(variables.get("TRIAGEM_HOME", folder / "home"))
        self.log_file = folder / "log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(OPERATORS_OWN)} | {
            "PYTHONPATH": str(ROOT),
            "TRIAGEM_ENCODER": "none",
            "TRIAGEM_HOME": str(self.home),
            **variables,
        }
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    @property
    def log(self):
        """All that the started processes have printed."""
        return self.log_file.read_text()

    def start(self, command="serve"):
        """Run `serve` or `demo`, and return once the web server and the workers are up."""
        self.supervisor = self.spawn(command, "--port", self.port)
        wait_for(lambda: self.supervisor.poll() is not None or self.is_healthy(), "/healthz", 180)
        assert self.supervisor.poll() is None, self.log
        return self

    def stop(self):
        for process in self.processes:
            process.terminate()
        while self.processes:
            self.processes.pop().wait()

    def restart(self):
        self.stop()
        self.start()

    def spawn(self, *arguments, **variables):
        """Start any `triagem` command in the background."""
        with self.log_file.open("a") as log:
            command = [*TRIAGEM, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.environment | variables, stdout=log, stderr=log)
        self.processes.append(process)
        return process

    def run(self, *arguments):
        """Run any `triagem` command to its end."""
        command = [*TRIAGEM, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=900)

    def manage(self, *arguments):
        """Return the output of a command that must succeed."""
        result = self.run("manage", *arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def shell(self, code):
        """Run Python with every model imported, and return what it prints."""
        return self.manage("shell", "--verbosity=0", "--command", code).strip()

    def is_healthy(self):
        try:
            return requests.get(f"{self.url}/healthz", timeout=5).status_code == 200
        except requests.RequestException:
            return False

    def child(self, name):
        """The supervised process "web", "live", "short", "long" or "beat", or None while it is down."""
        return child_of(psutil.Process(self.supervisor.pid), name)


def child_of(parent, *arguments):
    return next((child for child in parent.children() if is_alive(child, *arguments)), None)


def is_alive(process, *arguments):
    """Whether it runs, with these among its arguments. It may end at any moment while we ask."""
    with suppress(psutil.NoSuchProcess):
        running = process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return running and set(arguments) <= set(process.cmdline())
    return False

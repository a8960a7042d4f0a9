"""Throw-away Postgres and Redis servers, each on a port and in a folder of its own."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psycopg
import redis


class NotInstalled(Exception):
    pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(0.1)
    return value


class Server:
    """Runs inside `with`. It can be stopped and started again there, on the same port and data."""

    user = None
    stop_signal = signal.SIGTERM

    def __init__(self, parent=None):
        self.parent = parent
        self.port = free_port()
        self.password = secrets.token_hex()
        self.process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="triagem-server-", dir=self.parent))
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), stdout=log, stderr=log, cwd=self.folder, user=self.user
            )
        wait_for(self.answers, type(self).__name__)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Postgres(Server):
    stop_signal = signal.SIGQUIT  # as abrupt as a crash: the next start recovers from the log
    user = "postgres" if os.geteuid() == 0 else None  # Postgres refuses to run as root

    def __init__(self, parent=None, *, fsync=False):
        super().__init__(parent)
        self.fsync = fsync
        self.url = f"postgres://triagem:{self.password}@127.0.0.1:{self.port}/postgres"
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not (initdb := shutil.which("initdb") or next(reversed(debian), None)):
            raise NotInstalled("PostgreSQL is not installed")
        self.programs = Path(initdb).resolve().parent

    def prepare(self):
        (self.folder / "password").write_text(self.password)
        if self.user:
            shutil.chown(self.folder, self.user)
            shutil.chown(self.folder / "password", self.user)
        locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        options = f"-D data -U triagem --pwfile password -A scram-sha-256 -E UTF8 --locale {locale} --no-sync"
        command = [self.programs / "initdb", *options.split()]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self.folder, user=self.user)

    def command(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c fsync={self.fsync}"
        return [self.programs / "postgres", *options.split()]

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        """Return the URL of an empty database."""
        name = f"triagem_{secrets.token_hex(4)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url.removesuffix("postgres") + name


class Redis(Server):
    stop_signal = signal.SIGKILL

    def __init__(self):
        super().__init__()
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"
        if not shutil.which("redis-server"):
            raise NotInstalled("Redis is not installed")

    def command(self):
        options = f"--bind 127.0.0.1 --port {self.port} --requirepass {self.password}"
        return ["redis-server", *options.split(), "--save", ""]

    def answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.RedisError:
            return False

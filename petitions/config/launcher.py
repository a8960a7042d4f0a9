"""The whole app on one machine: the web server, a worker for each queue, and beat."""

import fcntl
import shutil
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import execute_from_command_line
from django.db import Error

from petitions.accounts import first_run
from petitions.config.supervisor import ManagedProcess, supervise
from petitions.jobs import heartbeats
from petitions.jobs.queues import QUEUES
from petitions.lib.errors import Refusal


def launch(host: str, port: int, *, demo: bool) -> None:
    # The socket is held here, so that visitors wait for a web server that is being restarted.
    with _single_instance_lock(), listen(host, port) as listener:
        if demo:
            execute_from_command_line(["triagem", "load_demo"])  # exits if the folder holds real data
        heartbeats.forget_this_machine()
        web = ManagedProcess("web", f"--socket={listener.fileno()}", descriptors=(listener.fileno(),))
        print("Starting…", file=sys.stderr)
        print_first_run_link()
        try:
            supervise(
                [web, *(ManagedProcess("worker", queue) for queue in QUEUES), ManagedProcess("beat")],
                is_up=_workers_are_up,
                when_up=_announce,
            )
        finally:
            # A live call that no worker took holds what somebody typed.
            shutil.rmtree(settings.QUEUE_FOLDER, ignore_errors=True)


def listen(host: str, port: int) -> socket.socket:
    if not 0 < port < 2**16:
        raise Refusal(f"{port} is not a port. Choose one from 1 to 65535.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Refusal(f"Cannot listen on port {port}: {error.strerror}. Try another with --port.") from error


def print_first_run_link() -> None:
    if link := first_run.link():
        print(f"Open this link to create the first account. It works once.\n\n    {link}\n", flush=True)


@contextmanager
def _single_instance_lock() -> Iterator[None]:
    with (settings.TRIAGEM_HOME / "serve.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise Refusal(f"Triagem is already running on {settings.TRIAGEM_HOME}.") from error
        yield


def _workers_are_up() -> bool:
    try:
        return not heartbeats.missing()
    except Error:
        return False


def _announce() -> None:
    print(f"Triagem is running at {settings.TRIAGEM_URL}/ with its data in {settings.TRIAGEM_HOME}")
    print("Ctrl-C stops it.", flush=True)

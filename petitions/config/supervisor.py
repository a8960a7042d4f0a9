"""Keeps the app's processes running on one machine, and leaves none behind."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

GRACE_SECONDS = 3
MAX_PAUSE_SECONDS = 10  # between restarts of a process that keeps dying
STABLE_SECONDS = 10  # a process that lasted this long is restarted at once

logger = logging.getLogger(__name__)


class ManagedProcess:
    """A `triagem` command, in a process group of its own so that what it starts can be stopped with it."""

    def __init__(self, *arguments: str, descriptors: tuple[int, ...] = ()) -> None:
        self.arguments = arguments
        self.descriptors = descriptors
        self.process: subprocess.Popen[bytes] | None = None
        self.start_at = 0.0
        self.pause = 0.0

    def keep_running(self) -> None:
        now = time.monotonic()
        if self.process and self.process.poll() is not None:
            logger.warning("%s ended with code %s; restarting", " ".join(self.arguments), self.process.poll())
            self.kill()
            self.pause = 0 if now - self.start_at > STABLE_SECONDS else min(self.pause + 1, MAX_PAUSE_SECONDS)
            self.start_at = now + self.pause
        if not self.process and now >= self.start_at:
            self.start_at = now
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "petitions.config.cli", *self.arguments, "--supervised"],
                stdin=subprocess.PIPE,
                pass_fds=self.descriptors,
                process_group=0,
            )

    def signal(self, number: int) -> None:
        if self.process:
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for zombies
                os.killpg(self.process.pid, number)

    def kill(self, *, after: float = 0) -> None:
        if self.process:
            with self.process:
                with suppress(subprocess.TimeoutExpired):
                    self.process.wait(after)
                self.signal(signal.SIGKILL)
            self.process = None


def supervise(children: list[ManagedProcess], *, is_up: Callable[[], bool], when_up: Callable[[], None]) -> None:
    """Return after Ctrl-C or SIGTERM, once every child has stopped."""
    stop_signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda received, frame: stop_signals.append(received))
    announced = False
    try:
        while not stop_signals:
            for child in children:
                child.keep_running()
            if not announced and (announced := is_up()):
                when_up()
            time.sleep(0.25 if announced else 0.1)
    finally:
        for child in children:
            child.signal(signal.SIGTERM)
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children:
            child.kill(after=deadline - time.monotonic())


def die_with_supervisor() -> None:
    """Standard input is a pipe from the supervisor, which closes however the supervisor ends."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()

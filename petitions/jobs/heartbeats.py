"""Each worker says every few seconds that it is alive, from a thread, so that it does so while busy too."""

import logging
import os
import socket
import threading
import time

from django.db import Error, close_old_connections
from django.utils import timezone

from petitions.jobs.models import SILENCE, Heartbeat
from petitions.jobs.queues import QUEUES

BEAT = "beat"  # the scheduler consumes no queue, and reports under this name

logger = logging.getLogger(__name__)


def start(queue: str) -> None:
    threading.Thread(target=_keep_beating, args=[queue], daemon=True).start()


def stop() -> None:
    Heartbeat.objects.filter(worker=_name()).delete()


def missing() -> list[str]:
    """Those of the workers and beat that are not running."""
    heard = set(Heartbeat.recent().values_list("queue", flat=True))
    return [name for name in (*QUEUES, BEAT) if name not in heard]


def forget_this_machine() -> None:
    """Workers that were killed a moment ago must not pass for those now starting."""
    Heartbeat.objects.filter(worker__startswith=f"{socket.gethostname()}:").delete()


def _name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _keep_beating(queue: str) -> None:
    while True:
        try:
            close_old_connections()
            Heartbeat.objects.update_or_create(worker=_name(), queue=queue, defaults={"seen": timezone.now()})
        except Error as error:
            logger.warning("Could not record a heartbeat: %s", error)
        time.sleep(SILENCE.total_seconds() / 4)

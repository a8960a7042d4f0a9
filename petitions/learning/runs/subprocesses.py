"""Training and the encoder's download run in processes of their own, which give their memory back at the end."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache

from django.db import connection
from django.utils.translation import gettext as _

from petitions.learning import runs
from petitions.learning.models import Run

MAX_THREADS = 4


def supervise(run: Run) -> None:
    """Do a claimed run in a child. Kill the child if the run is cancelled, and notice if something else does."""
    try:
        with _manage("work_on_run", str(run.pk)) as child:
            while child.poll() is None and Run.objects.filter(pk=run.pk, active=True).exists():
                with suppress(subprocess.TimeoutExpired):
                    child.wait(timeout=0.5)
            child.kill()
        error = _("The process ended with code %(code)s. The machine may have run out of memory.")
        was_stopped = child.returncode == -signal.SIGTERM  # with the rest of the app, which is no fault
        runs.end(run, Run.State.KILLED, error="" if was_stopped else error % {"code": child.returncode})
    finally:
        connection.close()  # this thread's


@cache
def fetch_encoder() -> subprocess.Popen[bytes]:
    """Start the download, once in the life of this process. It ends at once if it was done before."""
    return _manage("fetch_encoder")


def _manage(*arguments: str) -> subprocess.Popen[bytes]:
    from joblib import cpu_count  # which heeds a container's quota

    threads = {"OMP_NUM_THREADS": str(min(MAX_THREADS, cpu_count()))}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "petitions.config.cli", "manage", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        env=os.environ | threads | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )

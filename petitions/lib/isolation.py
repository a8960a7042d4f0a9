"""Parsing an untrusted file in a process of its own, under limits of time and memory.

The caller starts the process and waits for it, so a file never queues behind other work or holds up a worker.
"""

import os
import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal
from petitions.lib.limits import MEGABYTE

OUT_OF_MEMORY = 12  # the child's exit status
THREAD_VARIABLES = ["OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"]  # each thread's stack counts as memory


class OverLimit(Refusal):
    """The file took more time or memory than it was given."""


class TimedOut(OverLimit):
    """Which may be the fault of a busy machine, and not of the file."""


class Interrupted(Exception):
    """The child was told to stop, as when the app shuts down. That says nothing about the file."""


def run_isolated[T](function: Callable[..., T], *arguments: Any, seconds: int, megabytes: int) -> T:
    """Return `function(*arguments)`, or raise its `Refusal`. Arguments and result travel by pickle.

    The child has translations and the time zone, but no database: the function's module must import no models.
    """
    options = {
        "LOCALE_PATHS": settings.LOCALE_PATHS,
        "LANGUAGE_CODE": translation.get_language(),
        "TIME_ZONE": settings.TIME_ZONE,
    }
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__, str(seconds), str(megabytes)],
        input=pickle.dumps(options) + pickle.dumps((function, arguments)),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | dict.fromkeys(THREAD_VARIABLES, "1"),
        check=False,
    )
    if child.returncode == -signal.SIGALRM:
        raise TimedOut(_("Reading the file took more than %(limit)s seconds.") % {"limit": seconds})
    if -child.returncode in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        raise Interrupted
    if child.returncode < 0 or child.returncode == OUT_OF_MEMORY:  # C libraries abort when an allocation fails
        raise OverLimit(_("Reading the file needs more than %(limit)s MB of memory.") % {"limit": megabytes})
    child.check_returncode()
    if isinstance(result := pickle.loads(child.stdout), Refusal):
        raise result
    return result


def _run_child(seconds: int, megabytes: int) -> None:
    signal.alarm(seconds)  # ends the process even inside C code, and even if the parent is gone
    os.nice(5)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # macOS enforces no limit on memory
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MEGABYTE,) * 2)
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # some libraries print their warnings
    settings.configure(**pickle.load(sys.stdin.buffer))
    apps.populate([])
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        result = pickle.dumps(function(*arguments))
    except Refusal as refusal:
        result = pickle.dumps(refusal)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except Exception as error:  # only the type, because a message may quote the file
        sys.exit(f"Reading a file failed with {type(error).__name__}.")
    output.write(result)


if __name__ == "__main__":
    _run_child(*map(int, sys.argv[1:]))

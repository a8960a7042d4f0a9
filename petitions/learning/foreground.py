"""Runs for the command line, which need no worker."""

import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

from django.utils.translation import gettext as _

from petitions.learning import runs
from petitions.learning.models import Run
from petitions.learning.runs import subprocesses
from petitions.learning.runs.execution import execute
from petitions.lib.errors import Conflict, Refusal
from petitions.ml.models import encoder
from petitions.office.actors import OPERATOR
from petitions.suggestions.models import Serving

FETCH_SECONDS = 300

Say = Callable[[str], object]


def ensure_model(say: Say = lambda line: None) -> None:
    """Train the starter, unless there is a model."""
    if Serving.get().version is None:
        _wait_for_active_run(say)
    if Serving.get().version is None:
        fetch_encoder()
        perform(Run.Kind.BETTER_STARTER, say)


def fetch_encoder() -> None:
    """Wait for the download for up to FETCH_SECONDS. Training works without the encoder."""
    if not encoder.cached():
        with subprocesses.fetch_encoder() as child:
            with suppress(subprocess.TimeoutExpired):
                child.wait(FETCH_SECONDS)
            child.terminate()


def perform(kind: Run.Kind, say: Say) -> Run:
    """Do a run in this process, after any that is under way."""
    while True:
        with suppress(Conflict):
            run = runs.start(OPERATOR, kind, claimed=True)
            break
        _wait_for_active_run(say)
    run = execute(run, runs.Progress(run, say))
    if run.state != Run.State.DONE:
        raise Refusal(f"{run.get_state_display()}. {run.error}".strip())
    return run


def _wait_for_active_run(say: Say) -> None:
    if runs.active():
        say(_("Waiting for the run that is under way…"))
    while run := runs.active():
        if runs.claim(run):  # no worker has taken it, and there may be none
            execute(run, runs.Progress(run, say))
        time.sleep(0.5)

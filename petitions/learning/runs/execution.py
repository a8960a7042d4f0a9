"""Doing a claimed run's work in this process, and recording how it ended."""

import logging
import os

from django.utils.translation import gettext as _

from petitions.learning import runs
from petitions.learning.labels import checking
from petitions.learning.models import Run
from petitions.learning.training import pipeline
from petitions.lib.errors import Refusal
from petitions.ml.models import ClassifierError

logger = logging.getLogger(__name__)


def execute(run: Run, progress: runs.Progress | None = None) -> Run:
    # Before torch loads. Otherwise its threads spin while they wait for one that the web server has displaced.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    work = checking.check_labels if run.kind == Run.Kind.LABEL_CHECK else pipeline.train_version
    progress = progress or runs.Progress(run)
    try:
        with runs.leased(run, progress):
            work(run, progress)
    except runs.Stopped:
        pass
    except (ClassifierError, Refusal) as error:
        runs.end(run, Run.State.FAILED, error=str(error))
    except Exception as error:
        logger.exception("Run %s failed", run.pk)
        # Only its name: the message may quote a petition.
        message = _("Unexpected error (%(name)s). The log has the details.") % {"name": type(error).__name__}
        runs.end(run, Run.State.FAILED, error=message)
    finally:
        runs.end(run, Run.State.KILLED)  # if nothing else has ended it, as after Ctrl-C
    return Run.objects.get(pk=run.pk)

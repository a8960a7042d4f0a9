"""The health check for monitors, and the status page for administrators."""

import shutil
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from kombu.exceptions import OperationalError

from petitions.jobs import heartbeats
from petitions.jobs.models import Failure, Heartbeat
from petitions.jobs.queues import LIVE, LONG, SHORT, backlog
from petitions.learning import runs
from petitions.learning.models import Run
from petitions.mailbox import health
from petitions.mailbox.models import Mailbox
from petitions.office import mail
from petitions.records.models import Petition
from petitions.suggestions.models import Serving
from petitions.web.permissions import StaffRequest

MIN_FREE_BYTES = 2**30

# A name for each, and what stops without it.
SERVICES = {
    LIVE: (_("Live suggestions"), _("Nobody gets suggestions while typing.")),
    SHORT: (
        _("Alerts and new petitions"),
        _("New petitions are not screened and stay secret, and alerts are not mailed."),
    ),
    LONG: (_("Training and imports"), _("Training and imports wait.")),
    heartbeats.BEAT: (_("Scheduler"), _("Unanswered alerts are not escalated, and nothing scheduled runs.")),
}


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        missing = heartbeats.missing()
    except Error:
        missing = ["database"]
    if _backlogs() is None:
        missing.append("broker")
    text = f"down: {', '.join(missing)}" if missing else "ok"
    return HttpResponse(text, content_type="text/plain", status=503 if missing else 200)


def status(request: StaffRequest) -> HttpResponse:
    runs.notice_killed()
    backlogs = _backlogs()
    free = shutil.disk_usage(settings.TRIAGEM_HOME).free
    mailbox = Mailbox.get()
    context = {
        "services": _services(backlogs or {}),
        "broker_is_down": backlogs is None,
        "uses_redis": not settings.CELERY_BROKER_URL.startswith("folders:"),
        "database": connection.display_name,
        "free": free,
        "disk_is_short": free < MIN_FREE_BYTES,
        "mail_is_set_up": settings.MAIL_IS_SET_UP,
        "mail_failures": mail.failures(),
        "mailbox": mailbox,
        "mailbox_failure": mailbox and health.failure_of(mailbox),
        "serving": Serving.get(),
        "run": Run.objects.exclude(kind=Run.Kind.LABEL_CHECK).first(),
        "unscreened": Petition.objects.filter(screened=False).count(),
        "failures": Failure.objects.all(),
    }
    return render(request, "status/status.html#report" if request.htmx else "status/status.html", context)


def _backlogs() -> dict[str, int] | None:
    try:
        return {queue: backlog(queue) for queue in (LIVE, SHORT, LONG)}
    except OperationalError:
        return None


def _services(backlogs: dict[str, int]) -> list[dict[str, Any]]:
    alive = Heartbeat.recent().order_by("worker")
    return [
        {
            "queue": queue,
            "name": name,
            "without_it": without_it,
            "workers": [heartbeat.worker for heartbeat in alive if heartbeat.queue == queue],
            "backlog": backlogs.get(queue),
        }
        for queue, (name, without_it) in SERVICES.items()
    ]

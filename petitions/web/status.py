"""Whether the app is well: a line for monitors, and a page for administrators."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.cache import never_cache

from petitions.jobs.models import Heartbeat
from petitions.jobs.queues import QUEUES


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        faults = [f"no {queue} worker" for queue in Heartbeat.silent(QUEUES)]
    except Error:
        faults = ["no database"]
    return HttpResponse(", ".join(faults) or "ok", content_type="text/plain", status=503 if faults else 200)


urlpatterns = [path("healthz", healthz, name="healthz")]

"""The home page: what waits for this person today, urgent petitions first."""

from collections.abc import Iterator

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django_htmx.http import trigger_client_event

from petitions.automation.models import AutoRule
from petitions.inbox import receiving
from petitions.jobs.models import Heartbeat
from petitions.jobs.queues import SHORT
from petitions.learning.models import Run
from petitions.mailbox import health as mailbox_health
from petitions.office import readiness
from petitions.office.models import Role, User
from petitions.privacy import data_requests
from petitions.records.filters import conditions
from petitions.records.models import Petition
from petitions.reports.workload import workload
from petitions.review import queue
from petitions.screening import alerts, duty
from petitions.splitting import splits
from petitions.suggestions.models import Serving
from petitions.web.pagination import capped_count, page_of
from petitions.web.permissions import MANAGEMENT, READERS, StaffRequest
from petitions.web.restrictions import office as restrictions

ALERTS_SHOWN = 20
RECENT_SHOWN = 6


def home(request: StaffRequest) -> HttpResponse:
    user = request.user
    visible = Petition.objects.visible_to(user)
    unanswered = alerts.unanswered(user).select_related("petition__unit", "petition__destination")
    pending = list(unanswered.order_by("created")[:ALERTS_SHOWN])
    context = {
        "alerts": pending,
        "readable": set(
            visible.filter(pk__in=[alert.petition_id for alert in pending]).values_list("pk", flat=True)
        ),
        "on_duty": duty.first_on_duty(user),
        "workers_are_up": Heartbeat.is_up(SHORT),
        "problems": list(_problems(user)),
    }
    if user.has_role(*READERS):
        context |= {
            "page": page_of(request, visible.order_by("-received", "-pk"), RECENT_SHOWN),
            "waiting": capped_count(queue.waiting_for(user)),
            "incoming": capped_count(receiving.incoming(user)),
            "to_hand_off": capped_count(receiving.to_hand_off(user)),
            "data_requests": data_requests.pending_for(user).count(),
            "overdue": capped_count(visible.filter(conditions()["overdue"])),
            "late_additions": splits.with_late_additions(user).only("created").order_by("pk")[:ALERTS_SHOWN],
        }
    if user.has_role(Role.MANAGER):
        context["workload"] = workload(user)
    return render(request, "home.html", context)


def _problems(user: User) -> Iterator[readiness.Problem]:
    yield from mailbox_health.problems(user)
    yield from restrictions.problems(user)
    if user.is_administrator:
        yield from readiness.warnings()
        last = Run.objects.filter(kind=Run.Kind.TRAINING, active=False).first()
        if last and last.error:
            text = _("The last retraining failed, so the model has not learned from recent decisions.")
            yield readiness.Problem(text, "models")
        if Serving.objects.filter(version__has_erased_text=True).exists():
            text = _(
                "The live model was trained before some petitions were erased, and may keep words from them. "
                "Retraining replaces it."
            )
            yield readiness.Problem(text, "models")
    if user.has_role(*MANAGEMENT):
        idle = AutoRule.objects.filter(area__retired=False).exclude(stopped="", threshold__isnull=False)
        for rule in idle.select_related("area"):
            text = _("Automatic forwarding stopped itself in %(area)s.") % {"area": rule.area}
            yield readiness.Problem(f"{text} {rule.get_stopped_display()}".strip(), "auto_forwarding")


def answer_alert(request: StaffRequest, pk: int) -> HttpResponse:
    alerts.answer(request.user, pk)
    return trigger_client_event(render(request, "home.html#answered"), "answered")

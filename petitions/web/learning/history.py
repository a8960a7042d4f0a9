"""The review of history. It has the validation queue's keyboard shortcuts and script."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from petitions.learning import runs
from petitions.learning.labels import repair
from petitions.learning.models import LabelIssue, Run
from petitions.lib.errors import Conflict
from petitions.office.models import Area
from petitions.records.models import Outcome
from petitions.review import labelling, queue
from petitions.web.forms import cleaned
from petitions.web.highlights import Option
from petitions.web.learning.overview import run_context
from petitions.web.permissions import StaffRequest
from petitions.web.queue.validation import DecisionForm

RECENT = 10


def label_review(request: StaffRequest, issue: LabelIssue | None = None, **context: Any) -> HttpResponse:
    user, unlabelled = request.user, "sem-area" in request.GET
    issue = issue or repair.claim_next(user, unlabelled=unlabelled)
    areas = Area.objects.successors()
    if issue:
        context["likely"] = list(dict.fromkeys(areas[code] for code in issue.likely if code in areas))
        context["given"] = areas.get(issue.petition.area_id or "")
    checks = Run.objects.filter(kind=Run.Kind.LABEL_CHECK, active=False)
    recent = repair.decided_by(user).select_related("petition", "area")[:RECENT]
    context |= run_context() | {
        "petition": issue and issue.petition,
        "recent": recent,
        "unlabelled": unlabelled,
        "query": "?sem-area" if unlabelled else "",
        "doubtful_count": repair.waiting_for(user, unlabelled=False).count(),
        "unlabelled_count": repair.waiting_for(user, unlabelled=True).count(),
        "last_check": checks.first(),
        "last_completed": checks.filter(state=Run.State.DONE).first(),
        "choices": [Option(area) for area in Area.objects.active()],
        "outcomes": Outcome.choices,
    }
    return render(request, "learning/history.html#review" if request.htmx else "learning/history.html", context)


def decide(request: StaffRequest, pk: int) -> HttpResponse:
    values = cleaned(DecisionForm, request.POST)
    choice = labelling.Choice(values["area"], outcome=values["outcome"])
    try:
        return label_review(request, last=repair.decide(request.user, pk, values["revision"], choice))
    except Conflict as conflict:
        return label_review(request, conflict=conflict)


def skip(request: StaffRequest, pk: int) -> HttpResponse:
    queue.skip(request.user, pk)
    return label_review(request)


def undo(request: StaffRequest, pk: int, decision_id: int) -> HttpResponse:
    return label_review(request, repair.undo(request.user, pk, decision_id), undone=True)


def check(request: StaffRequest) -> HttpResponse:
    runs.start(request.user, Run.Kind.LABEL_CHECK)
    return redirect("label_review")

"""The models page: how the live model is doing, retraining, and every version."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from petitions.automation.models import AutoRule
from petitions.jobs.models import Heartbeat
from petitions.jobs.queues import LONG
from petitions.learning import promotion, runs
from petitions.learning.evaluation import accuracy, comparison, drift, summaries
from petitions.learning.models import Report, Run, Schedule
from petitions.learning.runs import scheduling
from petitions.office.models import Area, Office
from petitions.suggestions.models import ModelVersion, Serving
from petitions.web.forms import cleaned
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import paginate, success

PAGE_SIZE = 15
MAX_CHANGES_COUNTED = 10_000


class ScheduleForm(forms.ModelForm):
    class Meta:
        model = Schedule
        fields = ["frequency", "hour", "least_changes"]
        widgets = {"hour": forms.Select(choices=[(hour, f"{hour:02}:00") for hour in range(24)])}


class MemberForm(forms.Form):
    def __init__(self, members: dict[str, str], chosen: str) -> None:
        super().__init__()
        alone = [(member, _("%(name)s alone") % {"name": name}) for member, name in members.items()]
        choices = [("", _("All of them, blended (recommended)")), *alone]
        self.fields["member"] = forms.ChoiceField(choices=choices, initial=chosen, required=False)


class RollbackForm(forms.Form):
    live = forms.IntegerField()


def overview(request: StaffRequest, schedule_form: ScheduleForm | None = None) -> HttpResponse:
    serving, schedule = Serving.get(), Schedule.get()
    live = summaries.report_of(serving.version) if serving.version else None
    members = promotion.members_of(serving.version)
    found = drift.of(live) if live else None
    reports = Report.objects.select_related("version").defer("details", "packed_ids").order_by("-pk")
    context = {
        **run_context(),
        **_last_run(),
        "serving": serving,
        "live": live,
        "drift": found,
        "moved_areas": [(Area.objects.get(pk=change.label), change) for change in found.mix] if found else [],
        "unlearned_areas": Area.objects.active().exclude(code__in=live.version.labels) if live else [],
        "predecessor": promotion.predecessor(serving),
        "member_form": MemberForm(members, serving.member) if members else None,
        "blind": accuracy.blind_accuracy(),
        "blind_percent": Office.get().blind_percent,
        "agreement": accuracy.agreement(),
        "stopped_rules": AutoRule.objects.exclude(stopped="").select_related("area"),
        "changes": scheduling.unlearned_changes(MAX_CHANGES_COUNTED + 1),
        "most_changes": MAX_CHANGES_COUNTED,
        "schedule": schedule,
        "schedule_form": schedule_form or ScheduleForm(instance=schedule),
        "page": paginate(request, reports, PAGE_SIZE),
    }
    return render(request, "learning/overview.html", context)


def run_context() -> dict[str, object]:
    """What learning/run.html needs."""
    run = runs.active()
    return {"run": run, "is_stalled": run and run.state == Run.State.QUEUED and not Heartbeat.is_up(LONG)}


def _last_run() -> dict[str, object]:
    run = Run.objects.exclude(kind=Run.Kind.LABEL_CHECK).filter(active=False).first()
    report = summaries.report_of(run.version) if run and run.version else None
    objections = [comparison.explain(objection) for objection in report.objections] if report else []
    return {"last_run": run, "last_report": report, "objections": objections}


def progress(request: StaffRequest, pk: int) -> HttpResponse:
    context = run_context()
    if context["run"] != get_object_or_404(Run, pk=pk):
        return HttpResponseClientRefresh()
    return render(request, "learning/run.html", context)


def retrain(request: StaffRequest) -> HttpResponse:
    runs.start(request.user)
    return redirect("models")


def cancel(request: StaffRequest, pk: int) -> HttpResponse:
    runs.cancel(request.user, get_object_or_404(Run, pk=pk))
    return redirect("models")


def reschedule(request: StaffRequest) -> HttpResponse:
    form = ScheduleForm(request.POST, instance=Schedule.get())
    if not form.is_valid():
        return overview(request, form)
    scheduling.reschedule(request.user, form.instance)
    return success(request, _("The schedule was saved."), "models")


def roll_back(request: StaffRequest) -> HttpResponse:
    promotion.roll_back(request.user, cleaned(RollbackForm, request.POST)["live"])
    return _model_is_live(request)


def make_live(request: StaffRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=pk, report__isnull=False)
    promotion.make_live(request.user, version, request.POST.get("reason", "").replace("\x00", ""))
    return _model_is_live(request)


def _model_is_live(request: StaffRequest) -> HttpResponse:
    message = _("Model %(version)s is live. The waiting petitions are being scored again.")
    return success(request, message % {"version": Serving.get().version}, "models")


def choose_member(request: StaffRequest) -> HttpResponse:
    promotion.choose_member(request.user, request.POST.get("member", ""))
    return _model_is_live(request)


def switch(request: StaffRequest) -> HttpResponse:
    promotion.switch_suggestions(request.user, on="on" in request.POST)
    return redirect("models")

import json
from datetime import datetime, timedelta

import psutil
import pytest
import time_machine
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from petitions.learning import runs
from petitions.learning.models import Report, Run, Schedule
from petitions.learning.runs import scheduling
from petitions.lib.errors import Conflict
from petitions.office.actors import OPERATOR
from petitions.suggestions.models import ModelVersion
from petitions.suggestions.serving import serve
from tests.installation import child_of
from tests.servers import wait_for


@pytest.fixture
def starter(office):
    report = Report.objects.create(version=ModelVersion.objects.create(is_starter=True), members={"linear": 1})
    serve(report.version)


def at(day, hour):
    """A moment in January 2090, whose first day is a Sunday."""
    return time_machine.travel(timezone.make_aware(datetime(2090, 1, day, hour, 30)))


def test_one_run_at_a_time(administrator):
    run = runs.start(administrator)
    with pytest.raises(Conflict):
        runs.start(administrator)
    assert runs.claim(run) and not runs.claim(run)
    runs.cancel(administrator, run)
    assert runs.start(administrator) == runs.active()


@pytest.mark.django_db(transaction=True)
def test_a_run_that_hangs_does_not_keep_its_turn(monkeypatch):
    run = runs.start(OPERATOR, claimed=True)
    monkeypatch.setattr(runs, "LEASE", timedelta(seconds=1))
    monkeypatch.setattr(runs, "STALL_SECONDS", 0)
    with runs.leased(run, runs.Progress(run)):
        wait_for(lambda: Run.objects.get().state == Run.State.FAILED, "the run to be ended")
    assert runs.active() is None


def test_administrators_are_told_of_a_failed_retraining_until_one_ends_well(administrator, client_for):
    def is_told():
        return "O último retreinamento falhou" in client_for(administrator).get("/").text

    runs.end(runs.start(administrator, Run.Kind.TRAINING), Run.State.FAILED, error="Sem memória.")
    assert is_told()
    runs.end(runs.start(administrator, Run.Kind.TRAINING), Run.State.DONE)
    assert not is_told()


def test_only_an_administrator_retrains(prosecutor):
    with pytest.raises(PermissionDenied):
        runs.start(prosecutor)


@pytest.mark.parametrize("kind", [Run.Kind.STARTER, Run.Kind.BETTER_STARTER])
def test_retraining_does_not_wait_for_the_starter_which_returns_if_it_fails(administrator, kind):
    runs.start(OPERATOR, kind, claimed=True)
    assert runs.active_training() is None
    assert runs.start(administrator) == runs.active_training()
    runs.end(runs.active(), Run.State.FAILED, error="Sem memória.")
    assert scheduling.next_kind() == Run.Kind.STARTER


def test_a_run_whose_lease_ran_out_was_killed(office):
    run = runs.start(OPERATOR, claimed=True)
    assert runs.active() == run
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        assert runs.active() is None
    assert Run.objects.get().state == Run.State.KILLED
    with pytest.raises(runs.Stopped):
        runs.finish(run)


def test_the_starter_is_tried_again_but_not_for_ever(office):
    for error in ["", "", "", "sem memória", "sem memória", "sem memória"]:
        assert scheduling.next_kind() == Run.Kind.STARTER
        runs.end(runs.start(OPERATOR, Run.Kind.STARTER), Run.State.KILLED, error=error)
    assert scheduling.next_kind() is None


def test_the_quick_starter_gives_way_to_the_blend_even_if_the_fetch_hangs(starter, settings):
    settings.TRIAGEM_MODEL = "blend"
    assert scheduling.next_kind(is_fetching=True) is None
    assert scheduling.next_kind(is_fetching=False) == Run.Kind.BETTER_STARTER
    with time_machine.travel(timezone.now() + timedelta(minutes=3)):
        assert scheduling.next_kind(is_fetching=True) == Run.Kind.BETTER_STARTER


def test_the_starter_is_trained_again_if_the_encoder_comes_late(starter, settings, monkeypatch):
    settings.TRIAGEM_MODEL = "blend"
    Report.objects.update(members={"linear": 0.6, "lstm": 0.2, "mfmi": 0.2})
    assert scheduling.next_kind() is None
    monkeypatch.setattr(scheduling.encoder, "cached", object)
    assert scheduling.next_kind() == Run.Kind.BETTER_STARTER
    Report.objects.create(version=ModelVersion.objects.create())
    assert scheduling.next_kind() is None


@pytest.mark.parametrize(("frequency", "days"), [("daily", [3, 4, 8]), ("weekly", [8]), ("never", [])])
def test_the_schedule_fires_once_a_turn(starter, administrator, make_petition, decide, frequency, days):
    with at(2, 12):
        schedule = Schedule.get()
        schedule.frequency = frequency
        scheduling.reschedule(administrator, schedule)
        decide(make_petition(), "HEA")
    fired = []
    for day, hour in [(3, 1), (3, 2), (3, 3), (4, 9), (8, 2)]:
        with at(day, hour):
            fired += [day] * (scheduling.next_kind() == Run.Kind.TRAINING)
    assert fired == days


def test_the_schedule_needs_decisions_since_the_last_run(starter, make_petition, decide):
    Schedule.get()
    decide(make_petition(), "HEA")
    runs.finish(runs.start(OPERATOR))
    with at(1, 3):
        assert scheduling.next_kind() is None
        decide(make_petition(), "HEA")
    with at(8, 3):
        assert scheduling.next_kind() == Run.Kind.TRAINING


@pytest.mark.once
@pytest.mark.slow
def test_the_worker_trains_in_a_child_and_outlives_it(installation):
    """The first try at the starter is killed, the second cancelled, and then the command line takes over."""
    worker = psutil.Process(installation.spawn("worker", "long").pid)
    beat = installation.spawn("beat")

    def trainer(run):
        return child_of(worker, "work_on_run", str(run))

    first = wait_for(lambda: trainer(1), "the first try")
    assert first.nice() >= 10
    first.kill()
    wait_for(lambda: trainer(2), "the second try").suspend()
    installation.shell("Run.objects.filter(active=True).update(active=False, state='cancelled')")
    wait_for(lambda: not trainer(2), "the cancelled trainer to be killed")
    assert worker.status() != psutil.STATUS_ZOMBIE
    beat.kill()
    installation.stop()

    summary = json.loads(installation.manage("retrain"))
    assert summary["live"] and summary["starter"] and summary["metrics"] is None
    assert installation.shell("print(*Run.objects.values_list('state', flat=True))") == "done cancelled killed"

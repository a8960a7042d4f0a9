import pytest
from django.core.files.storage import default_storage

from petitions.learning import promotion, runs
from petitions.learning.models import Report, Run
from petitions.learning.runs.execution import execute
from petitions.lib.errors import Refusal
from petitions.office.actors import OPERATOR
from petitions.office.models import Area, AuditEntry
from petitions.records.models import Petition
from petitions.suggestions import scoring
from petitions.suggestions.models import ModelVersion, Serving
from petitions.suggestions.predicting import predict
from petitions.suggestions.tasks import score_waiting_petitions
from tests.conftest import ACCOUNT


def first_suggestion(text):
    return predict(Serving.get(), [text], explain=False)[0]["suggestions"][0]["label"]


def execute_while(action):
    """Do something while the model is being tested."""
    run = runs.start(OPERATOR, claimed=True)
    return execute(run, runs.Progress(run, lambda line: run.stage == "testing" and action()))


@pytest.mark.once
def test_a_new_office_learns_from_one_correction_and_still_says_that_it_is_mostly_the_starter(
    perform, make_petition, decide, prosecutor, client_for
):
    starter = perform(Run.Kind.STARTER)
    assert starter.is_starter and starter.report.accuracy is None
    assert first_suggestion(ACCOUNT) == "HEA"
    decide(make_petition(), "CON")
    version = perform()
    assert Serving.get().version == version and not version.is_starter
    assert first_suggestion(ACCOUNT) == "CON"
    waiting = make_petition()
    score_waiting_petitions()
    assert "Modelo inicial" in client_for(prosecutor).get(waiting.get_absolute_url()).text
    assert (version.report.learned_from, version.report.tested_on) == ({"seen": 1}, {})


def test_an_office_with_its_own_areas_gets_a_model_of_those(perform, load_history, own_rows):
    load_history(own_rows[:150])
    report = perform().report
    assert report.version.labels == ["escola", "natureza", "saude"]
    assert not report.version.is_mostly_starter
    assert report.starter_examples == 0 and report.is_independent and report.accuracy > 0.7
    tested = set(report.predictions.values_list("petition", flat=True))
    assert tested and tested | report.trained_on == set(Petition.objects.values_list("pk", flat=True))
    assert not tested & report.trained_on


def test_a_worse_model_is_held_back_until_overruled(perform, load_history, own_rows, administrator):
    load_history(own_rows[:120])
    good = perform()
    shifted = {"saude": "escola", "escola": "natureza", "natureza": "saude"}
    load_history([(text, shifted[code]) for text, code in own_rows[120:]])
    bad = perform()
    assert Serving.get().version == good and bad.report.is_held_back
    assert not set(bad.report.predictions.values_list("petition", flat=True)) & good.report.trained_on

    with pytest.raises(Refusal, match="motivo"):
        promotion.make_live(administrator, bad, " ")
    promotion.make_live(administrator, bad, "As áreas mudaram de sentido.")
    assert Serving.get().version == bad
    assert AuditEntry.objects.filter(action="model.overruled", user=administrator).exists()

    promotion.roll_back(administrator, bad.pk)
    with pytest.raises(Refusal, match="mudou"):
        promotion.roll_back(administrator, bad.pk)
    assert Serving.get().version == good


def test_a_switch_rescores_what_waits_and_leaves_the_past(perform, load_history, own_rows, make_petition, decide):
    load_history(own_rows[:30])
    first = perform()
    decided, waiting = make_petition(), make_petition()
    score_waiting_petitions()
    decision = decide(decided, "saude")
    load_history(own_rows[30:120])
    second = perform()
    score_waiting_petitions()
    assert scoring.latest(waiting).version == second
    assert scoring.latest(decided) == decision.shown_suggestion and decision.shown_suggestion.version == first


def test_a_cancelled_run_leaves_no_version(load_history, own_rows, administrator):
    load_history(own_rows[:30])
    run = execute_while(lambda: runs.cancel(administrator, runs.active()))
    assert run.state == Run.State.CANCELLED and not ModelVersion.objects.exists()


def test_a_run_does_not_undo_what_an_administrator_did_meanwhile(perform, load_history, own_rows, administrator):
    load_history(own_rows[:30])
    first, second = perform(), perform()
    run = execute_while(lambda: promotion.roll_back(administrator, second.pk))
    assert run.version.report.is_held_back and Serving.get().version == first


def test_retraining_leaves_suggestions_switched_off(perform, load_history, own_rows, administrator):
    load_history(own_rows[:30])
    promotion.switch_suggestions(administrator, on=False)
    assert (perform(), False) == (Serving.get().version, Serving.get().enabled)


def test_a_damaged_live_model_can_be_replaced(perform, load_history, own_rows, settings, tmp_path):
    load_history(own_rows[:60])
    for digest in perform().files.values():
        default_storage.delete(f"models/{digest}")
    assert perform() == Serving.get().version


def test_an_import_undone_during_the_run_fails_it(load_history, own_rows):
    petition, *_ = load_history(own_rows[:30])
    run = execute_while(petition.delete)
    assert run.state == Run.State.FAILED and "importação foi desfeita" in run.error


def test_too_few_areas_fail_with_a_reason(office):
    Area.objects.exclude(pk="HEA").update(retired=True)
    run = execute(runs.start(OPERATOR, claimed=True))
    assert run.state == Run.State.FAILED and "duas áreas" in run.error


def test_a_crash_is_reported_without_its_message(load_history, own_rows):
    load_history(own_rows[:30])
    run = execute_while(lambda: {}["texto de um cidadão"])
    assert run.state == Run.State.FAILED and "KeyError" in run.error and "cidadão" not in run.error


@pytest.mark.once
def test_either_network_can_be_served_alone(perform, load_history, own_rows, administrator, settings, client_for):
    settings.TRIAGEM_MODEL = "blend"
    load_history(own_rows[:36])
    report = perform().report
    assert {"lstm", "mfmi"} <= report.details["members"].keys() & report.details["curves"].keys()
    page = f"/modelos/{report.version_id}/"
    assert "sem a LSTM e a MFMI" not in client_for(administrator).get(page).text  # the linear model has its row
    report.details["members"]["no-networks"] = {"accuracy": 0.123, "top5": 1, "macro_f1": 1}
    Report.objects.filter(pk=report.pk).update(details=report.details)
    assert "12,3%" in client_for(administrator).get(page).text
    answers = set()
    for member in ("lstm", "mfmi", ""):
        promotion.choose_member(administrator, member)
        answers.add(predict(Serving.get(), [ACCOUNT], explain=False)[0]["suggestions"][0]["probability"])
    assert len(answers) == 3
    with pytest.raises(Refusal):
        promotion.choose_member(administrator, "gru")

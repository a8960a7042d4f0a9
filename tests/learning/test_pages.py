from importlib import import_module
from statistics import fmean

import pytest
from django.utils.html import escape

from petitions.learning import runs
from petitions.learning.models import Run, Schedule
from petitions.office.actors import OPERATOR
from petitions.office.models import AuditEntry, Role
from petitions.records.models import Petition
from petitions.suggestions.models import Serving
from tests.browser import violations


@pytest.fixture
def two_versions(load_history, own_rows, perform):
    load_history(own_rows[:60])
    first = perform()
    load_history(own_rows[60:200])
    return first, perform()


def test_retraining_shows_progress_and_can_be_cancelled(administrator, client_for):
    client = client_for(administrator)
    assert "Ainda não há modelo" in client.get("/modelos/").text
    assert "está parado" in client.post("/modelos/retreinar/", follow=True).text
    run = runs.active()
    runs.claim(run)
    runs.Progress(run)("lstm", 0.42)
    progress = client.get(f"/modelos/execucoes/{run.pk}/").text
    assert "42%" in progress and "Treinando a LSTM" in progress
    assert "cancelada" in client.post(f"/modelos/execucoes/{run.pk}/cancelar/", follow=True).text
    assert client.get(f"/modelos/execucoes/{run.pk}/")["HX-Refresh"] == "true"


def test_a_killed_run_is_reported(manager, client_for):
    runs.end(runs.start(OPERATOR), Run.State.KILLED)
    page = client_for(manager).get("/modelos/").text
    assert "interrompida" in page and "Retreinar" not in page


def test_the_schedule_is_editable(administrator, client_for):
    client, fields = client_for(administrator), {"frequency": "daily", "least_changes": 50}
    assert "field-error" in client.post("/modelos/agenda/", fields | {"hour": 24}).text
    client.post("/modelos/agenda/", fields | {"hour": 23})
    assert Schedule.objects.values_list("frequency", "hour", "least_changes").get() == ("daily", 23, 50)


def test_rollback_and_the_switch_are_one_click(two_versions, administrator, client_for):
    first, second = two_versions
    client = client_for(administrator)
    assert f"Voltar ao modelo {first}" in client.get("/modelos/").text
    client.post("/modelos/voltar/", {"live": second.pk})
    client.post("/modelos/sugestoes/")
    assert (Serving.get().version, Serving.get().enabled) == (first, False)
    client.post("/modelos/sugestoes/", {"on": ""})
    client.post(f"/modelos/{second.pk}/usar/")
    assert (Serving.get().version, Serving.get().enabled) == (second, True)


def test_a_report_is_the_same_after_its_import_is_undone(two_versions, manager, client_for):
    def report():
        page = client_for(manager).get(f"/modelos/{two_versions[1].pk}/").text
        return page.partition("<main")[2].partition("</main>")[0]

    before = report()
    Petition.objects.all().delete()
    assert "intervalo" in before and report() == before


def test_the_headline_f1_is_the_mean_of_its_table(two_versions, manager, client_for):
    context = client_for(manager).get(f"/modelos/{two_versions[1].pk}/").context
    for headline, column in [("metrics", "f1"), ("previous", "previous_f1")]:
        assert context[headline]["macro_f1"] == pytest.approx(fmean(row[column] for row in context["areas"]))


def test_the_upgrade_corrects_a_stored_mean_f1():
    per_label = {
        "HEA": {"f1": 0.9, "support": 5},
        "EDU": {"f1": 0.6, "support": 3},
        "CON": {"f1": 0, "support": 0},
    }
    details = {"metrics": {"macro_f1": 0.5, "per_label": per_label}, "members": {"lstm": {"macro_f1": 0.4}}}
    import_module("petitions.learning.migrations.0004_stored_reports").correct_macro_averages(details)
    assert (details["metrics"]["macro_f1"], details["members"]["lstm"]["macro_f1"]) == (0.75, None)


def test_a_cell_opens_only_what_its_reader_may_read(
    two_versions, prosecutor, manager, make_user, other_unit, client_for
):
    version = two_versions[1]
    petition = version.report.predictions.filter(label="saude", answer="saude").first().petition
    cell = f"/modelos/{version.pk}/casos/?label=saude&answer=saude"
    assert cell.replace("&", "&amp;") in client_for(prosecutor).get(f"/modelos/{version.pk}/").text
    assert petition.protocol in client_for(prosecutor).get(cell).text
    assert AuditEntry.objects.filter(action="read.listed", petition_id=petition.pk, user=prosecutor).exists()
    Petition.objects.update(secret=True)
    assert escape(petition.text[:60]) not in client_for(prosecutor).get(cell).text

    page = client_for(make_user(Role.PROSECUTOR, units=[other_unit])).get(cell).text
    assert petition.protocol not in page and "outras unidades" in page
    assert client_for(manager).get(cell).status_code == 403


def test_the_pages_are_accessible(two_versions, make_user, page_for):
    page = page_for(make_user(Role.ADMINISTRATOR, Role.PROSECUTOR))
    for path in ("/modelos/", f"/modelos/{two_versions[1].pk}/", "/modelos/automatico/"):
        assert page.goto(path).ok
        assert violations(page) == []

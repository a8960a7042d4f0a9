import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from petitions.jobs.models import HEARTBEAT_TIMEOUT, Failure, Heartbeat
from petitions.learning.models import Run
from tests.browser import violations


@pytest.fixture
def running(db):
    for number, queue in enumerate(["live", "short", "long", "beat"]):
        Heartbeat.objects.create(worker=f"servidor:{number}", queue=queue, seen=timezone.now())


def stop(queue):
    Heartbeat.objects.filter(queue=queue).update(seen=timezone.now() - HEARTBEAT_TIMEOUT)


def test_healthz_names_what_is_down(client, running):
    assert client.get("/healthz").status_code == 200
    stop("short")
    response = client.get("/healthz")
    assert (response.status_code, response.text) == (503, "down: short")


def test_the_page_says_what_a_stopped_worker_holds_up(client_for, administrator, running):
    client = client_for(administrator)
    assert "Serviço parado" not in client.get(reverse("status")).text
    stop("long")
    page = client.get(reverse("status")).text
    assert page.count("Serviço parado") == 1
    assert "Treinamentos e importações ficam aguardando." in page


def test_the_page_warns_until_mail_is_set_up(client_for, administrator, settings):
    assert "EMAIL_URL" in client_for(administrator).get(reverse("status")).text
    settings.MAIL_IS_SET_UP = True
    assert "EMAIL_URL" not in client_for(administrator).get(reverse("status")).text


def test_the_page_is_for_administrators(client_for, manager):
    assert client_for(manager).get(reverse("status")).status_code == 403


def test_the_page_shows_failures_refreshes_by_itself_and_says_when_it_cannot(page_for, administrator, running):
    Run.objects.create(kind=Run.Kind.TRAINING, state=Run.State.FAILED, active=False, error="Faltam exemplos.")
    stop("live")
    page = page_for(administrator)
    page.clock.install()
    page.goto(reverse("status"))
    page.get_by_text("Faltam exemplos.").wait_for()

    Failure.objects.create(job="petitions.screening.alerts.mail_alerts", error="TimeoutError", count=3)
    page.clock.run_for(5000)
    page.get_by_role("cell", name="screening.alerts.mail_alerts").wait_for()
    assert violations(page) == []

    page.context.set_offline(True)
    page.clock.run_for(5000)
    expect(page.get_by_text("O Triagem não responde.")).to_be_visible()
    expect(page.locator("#services")).to_be_hidden()
    page.context.set_offline(False)
    page.clock.run_for(5000)
    expect(page.locator("#services")).to_be_visible()
    expect(page.get_by_text("O Triagem não responde.")).to_be_hidden()

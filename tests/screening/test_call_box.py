"""The clerk learns whom to call while the citizen is still there."""

from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from petitions.jobs.models import Heartbeat
from petitions.office.models import Role
from petitions.screening import tasks
from tests.screening.test_urgency import LAY_THREAT


def test_an_open_receipt_shows_whom_to_call_once_the_model_sees_danger(page_for, clerk, on_duty, make_petition):
    tasks.screen_petitions()
    Heartbeat.objects.create(worker="servidor:1", queue="short", seen=timezone.now())
    petition = make_petition(LAY_THREAT, screened=False)
    page = page_for(clerk)
    page.goto(reverse("registered", args=[petition.pk]))
    expect(page.get_by_text("Procurando sinais de perigo")).to_be_visible()
    expect(page.locator(".to-call")).to_have_count(0)

    tasks.screen_petitions()

    expect(page.locator(".to-call")).to_contain_text(on_duty[0].phone)
    expect(page.get_by_text("Procurando sinais de perigo")).to_have_count(0)
    page.goto(petition.get_absolute_url())
    expect(page.locator(".to-call")).to_contain_text(on_duty[0].phone)


def test_with_no_worker_the_clerk_is_told_to_judge(client_for, clerk, on_duty, make_petition):
    receipt = reverse("registered", args=[make_petition(screened=False).pk])
    assert "Avalie você" in (page := client_for(clerk).get(receipt).text) and on_duty[0].phone in page

    tasks.screen_petitions()

    assert "Avalie você" not in (page := client_for(clerk).get(receipt).text) and on_duty[0].phone not in page


def test_the_reason_quotes_the_account_and_not_the_pattern(client_for, clerk, make_petition):
    petition = make_petition("Meu vizinho me ameaçou de morte.")
    fragment = client_for(clerk).get(reverse("petition_urgency", args=[petition.pk])).text
    assert "“ameaçou de morte”" in fragment and "*" not in fragment


def test_another_units_clerk_gets_no_fragment(client_for, make_user, other_unit, make_petition):
    url = reverse("petition_urgency", args=[make_petition(urgent=True).pk])
    assert client_for(make_user(Role.CLERK, units=[other_unit])).get(url).status_code == 404


def test_the_form_names_the_prosecutors_of_the_chosen_unit(
    page_for, make_user, unit, other_unit, prosecutor, receiver
):
    page = page_for(make_user(Role.CLERK, units=[unit, other_unit]))
    page.goto(reverse("intake"))
    page.check("#id_urgent")
    for chosen, person in [(other_unit, receiver), (unit, prosecutor)]:
        page.select_option("#id_unit", str(chosen.pk))
        expect(page.locator(".to-call p strong")).to_have_text([person.name])

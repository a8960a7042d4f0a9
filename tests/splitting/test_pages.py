import pytest
from django.urls import reverse
from playwright.sync_api import expect

from petitions.inbox import receiving
from petitions.records import parts
from petitions.records.models import Petition, State
from tests.browser import reviewing, violations
from tests.splitting.cases import HEALTH, OPENING, SCHOOL, TEXT
from tests.splitting.test_splits import add_later


def texts(petition):
    petition.refresh_from_db()
    return [(part.area_id, part.text) for part in parts.current(petition)]


def test_the_notice_names_the_areas_in_the_queue_and_on_the_page(mother, notice, prosecutor, client_for):
    client, pages = client_for(prosecutor), [reverse(name, args=[mother.pk]) for name in ("review", "petition")]
    assert all("2 assuntos" not in (text := client.get(url).text) and "desmembrar/" in text for url in pages)
    notice(mother)
    assert all("2 assuntos" in client.get(url).text for url in pages)


def test_a_blind_petition_shows_no_hint_until_it_is_decided(mother, notice, prosecutor, client_for, decide):
    def pages():
        shown = [client.get(reverse(name, args=[mother.pk])).text for name in ("review", "petition", "split")]
        return [("2 assuntos" in text, " selected" in text.partition('id="split"')[2]) for text in shown]

    client = client_for(prosecutor)
    mother.change(blind=True)
    notice(mother)
    assert pages() == [(False, False)] * 3
    assert "Promotoria da Educação" not in client.get(reverse("split", args=[mother.pk])).text
    decide(mother)
    assert pages() == [(True, False), (True, False), (False, True)]


def test_secondary_areas_say_that_nobody_was_told(mother, prosecutor, client_for):
    mother.change(secondary_areas=["EDU"])
    assert "nenhuma unidade dessas áreas foi avisada" in client_for(prosecutor).get(mother.get_absolute_url()).text


@pytest.mark.parametrize(
    "sent", [{"part-1": "text:0:x:9"}, {"part-1": "text:0"}, {"part-1": "text:0:0:9", "area-1": "?"}]
)
def test_a_damaged_form_is_refused(mother, prosecutor, client_for, sent):
    response = client_for(prosecutor).post(
        reverse("split", args=[mother.pk]), {"revision": mother.revision, **sent}
    )
    assert response.status_code == 409 and Petition.objects.count() == 1


def test_the_original_does_not_say_where_a_secret_part_went(mother, split, clerk, make_user, client_for, receiver):
    health, _ = split(mother)
    receiving.acknowledge(receiver, health.pk)
    health.change(secret=True)
    table = client_for(make_user("prosecutor")).get(reverse("split_done", args=[mother.pk])).text
    assert health.protocol in table and "2ª Promotoria" not in table and "Promotoria da Educação" in table


def test_what_arrives_later_is_on_the_home_page_until_passed_on(mother, split, prosecutor, client_for):
    health, school = split(mother)
    added, url, client = (
        add_later(mother, "A vaga saiu."),
        reverse("pass_on", args=[mother.pk]),
        client_for(prosecutor),
    )
    row = f"text:{added.pk}:0:12"
    assert url in client.get("/").text and row in client.get(url).text
    client.post(url, {"revision": mother.revision, "existing": [health.pk, school.pk], "part-2": row})
    assert school.additions.get().text == added.text and url not in client.get("/").text


@pytest.mark.once
def test_two_keys_split_what_was_noticed_and_one_undoes_it(mother, notice, prosecutor, page_for):
    notice(mother)
    page = page_for(prosecutor)
    page.goto(reverse("queue"))
    reviewing(page, mother)
    page.keyboard.press("/")
    expect(page.locator("#split[data-ready]")).to_be_visible()
    assert violations(page) == []
    page.keyboard.press("Enter")
    expect(page.locator("#parts tbody tr")).to_have_count(2)
    assert texts(mother) == [("HEA", f"{OPENING} {HEALTH}"), ("EDU", f"{OPENING}\n{SCHOOL}")]
    page.wait_for_load_state()
    page.keyboard.press("Control+z")
    reviewing(page, mother)
    assert Petition.objects.filter(state=State.WITHDRAWN).count() == 2


@pytest.mark.once
def test_splitting_by_hand_also_inside_a_sentence(make_petition, prosecutor, page_for):
    petition = make_petition(f"{TEXT} Falta remédio 😢 e a escola fechou.")
    page = page_for(prosecutor)
    page.goto(reverse("split", args=[petition.pk]))
    expect(page.locator("#split[data-ready]")).to_be_visible()
    page.keyboard.type("01sa2edu")
    page.locator(".words").nth(3).evaluate("""({firstChild: text}) =>
        getSelection().setBaseAndExtent(text, text.data.indexOf("e a esc"), text, text.data.length - 3)""")
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    expect(page.locator("#parts tbody tr")).to_have_count(2)
    assert texts(petition) == [
        ("HEA", f"{OPENING} {HEALTH}\nFalta remédio 😢"),
        ("EDU", f"{OPENING}\n{SCHOOL}\ne a escola fechou."),
    ]

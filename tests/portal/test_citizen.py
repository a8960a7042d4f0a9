"""A citizen's phone, in a real browser."""

import re
from datetime import timedelta

import pytest
from django.db.models import F
from playwright.sync_api import expect

from petitions.answers.models import AnswerSettings
from petitions.answers.tasks import answer_citizens
from petitions.office.models import AuditEntry
from petitions.portal.models import Portal
from petitions.records.models import Addition, Petition, State
from petitions.screening.tasks import screen_petitions
from petitions.web.portal import floods
from tests.browser import reviewing, violations
from tests.portal.form import ACCOUNT, ADDRESS, PERSON

ELSEWHERE = "/static/logo.svg"  # stands for the site to which the quick exit leads
TRACES = "[document.cookie, localStorage.length, sessionStorage.length]"


@pytest.fixture
def phone(portal, live_server, open_page):
    def open_(**options):
        page = open_page(live_server.url, has_touch=True, **options)
        page.set_viewport_size({"width": 320, "height": 640})
        page.goto(ADDRESS)
        return page

    Portal.objects.update(exit_url=live_server.url + ELSEWHERE)
    return open_


def faults(page):
    sideways = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return violations(page) + ["scrolls sideways"] * sideways


def write_anonymously(page):
    page.get_by_label("O que aconteceu?").fill(ACCOUNT)
    page.get_by_label("Não, quero anonimato").check()


def send(page):
    page.get_by_role("button", name="Enviar o relato").click()


def let_the_time_to_undo_pass():
    earlier = timedelta(hours=1)
    AuditEntry._base_manager.update(created=F("created") - earlier)
    AnswerSettings.objects.update(followed_until=F("followed_until") - earlier)


def test_from_the_form_to_a_notice_of_closing_and_an_appeal(phone, page_for, prosecutor, settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    page = phone()
    found = faults(page)
    page.get_by_label("O que aconteceu?").fill(ACCOUNT)
    page.get_by_label("Sim, mas em sigilo").check()
    page.get_by_label("E-mail").fill(PERSON["email"])
    page.get_by_label("Sim, é seguro").check()
    for name in ("receita.txt", "engano.txt"):
        page.get_by_label("Arquivos").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": b"Losartana"}
        )
    page.get_by_role("button", name="Remover engano.txt").click()

    send(page)
    expect(page.get_by_role("alert")).to_contain_text("Escreva o seu nome")
    expect(page.get_by_role("alert")).to_be_focused()
    found += faults(page)
    page.get_by_label("Seu nome", exact=True).fill(PERSON["name"])
    page.route(f"**{ADDRESS}", lambda route: (route.fetch(), route.abort()), times=1)  # the answer is lost
    send(page)
    expect(page.get_by_role("status")).to_contain_text("Não conseguimos confirmar")
    send(page)
    protocol, code = page.locator("#protocol").inner_text(), page.locator("#code").inner_text()
    found += faults(page)

    petition = Petition.objects.get()
    assert (petition.protocol, petition.attachments.get().filename) == (protocol, "receita.txt")
    page.reload()
    expect(page.get_by_label("O que aconteceu?")).to_be_empty()
    assert page.evaluate(TRACES) == ["", 0, 0]

    petition.attachments.update(reading="skipped")
    screen_petitions()
    answer_citizens()
    answer_citizens()
    page.goto(re.search(r"http://[^/]+(/\S+)", mailoutbox[0].body)[1])
    page.get_by_label("Código secreto").fill(code.lower())
    page.get_by_role("button", name="Confirmar").click()
    expect(page.get_by_role("status")).to_be_visible()

    desk = page_for(prosecutor)
    desk.goto("/fila/")
    reviewing(desk, petition)
    desk.get_by_text("Encerrar sem área").click()
    desk.locator("button[name=outcome][value=not_ours]").click()
    expect(desk.locator("#last")).to_be_visible()
    let_the_time_to_undo_pass()
    answer_citizens()
    assert "encerramento" in mailoutbox[-1].subject
    assert not any("remédio" in message.body for message in mailoutbox)

    page.goto(ADDRESS)
    page.get_by_role("link", name="Veja o andamento").click()
    found += faults(page)
    page.get_by_label("Protocolo").fill(protocol)
    page.get_by_label("Código secreto").fill(code)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=2)).to_contain_text("encerrado")
    page.get_by_text("Quero recorrer").click()
    found += faults(page)
    page.get_by_role("textbox").fill("O remédio é da lista do SUS, e continua em falta.")
    page.get_by_role("button", name="Enviar o recurso").click()
    expect(page.get_by_role("status")).to_contain_text("recurso")

    petition.refresh_from_db()
    assert petition.state == State.WAITING
    assert "lista do SUS" in Addition.objects.get(kind="appeal").text
    assert (found, page.context.cookies()) == ([], [])


def test_the_quick_exit_leaves_nothing_to_go_back_to(phone):
    page = phone()
    write_anonymously(page)
    expect(page.get_by_label("Seu nome", exact=True)).to_be_hidden()
    expect(page.get_by_role("link", name="Sair rápido")).to_be_in_viewport()

    page.get_by_role("link", name="Sair rápido").click()

    page.wait_for_url(f"**{ELSEWHERE}")
    page.go_back()
    assert page.url == "about:blank"


def test_in_a_flood_the_browser_does_the_work_and_sends_by_itself(phone, monkeypatch):
    monkeypatch.setattr(floods, "BASE_BITS", 12)
    monkeypatch.setattr(floods, "BASE_WAIT", 600)
    page = phone()
    write_anonymously(page)
    for _ in range(60):
        floods.count("others")

    send(page)

    expect(page.locator("#protocol")).to_be_visible()
    assert Petition.objects.get().text == ACCOUNT


def test_without_javascript_it_is_only_slower(phone, monkeypatch):
    monkeypatch.setattr(floods, "BASE_WAIT", 0)
    page = phone(java_script_enabled=False)
    write_anonymously(page)
    page.get_by_role("link", name="Sair rápido").click()
    page.wait_for_url(f"**{ELSEWHERE}")
    page.go_back()
    expect(page.get_by_label("O que aconteceu?")).to_be_empty()
    write_anonymously(page)
    for _ in range(60):
        floods.count("others")

    send(page)
    expect(page.get_by_role("alert")).to_contain_text("Estão chegando muitos relatos")
    send(page)

    expect(page.locator("#code")).to_be_visible()
    assert Petition.objects.get().text == ACCOUNT

"""What a person typed outlasts the session, and is theirs alone."""

import re

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from petitions.records.models import Note, Petition
from tests.browser import reviewing
from tests.conftest import ACCOUNT, PASSWORD

NOTE = "Ligar para a assistente social Zuleica."


def sign_in(page, user):
    expect(page).to_have_url(re.compile("/entrar/"))
    page.locator("[name=login]").fill(user.username)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("#sign-out")).to_be_attached()


def stored(page):
    return page.evaluate("JSON.stringify([{...sessionStorage}, {...localStorage}])")


def test_a_note_survives_an_undo_and_an_expired_session_and_is_saved_once(page_for, prosecutor, make_petition):
    first, second = make_petition(), make_petition("A rua alaga sempre que chove.")
    page = page_for(prosecutor)

    def decide(petition):
        reviewing(page, petition)
        page.locator("#other").fill("Saúde")
        page.keyboard.press("Enter")

    page.goto("/fila/")
    decide(first)
    reviewing(page, second)
    page.keyboard.press("+")
    page.keyboard.type(NOTE)
    page.keyboard.press("Escape")
    page.keyboard.press("Control+z")
    reviewing(page, first)
    expect(page.locator("[name=note]")).to_have_value("")
    decide(first)
    expect(page.locator("[name=note]")).to_have_value(NOTE)

    Session.objects.all().delete()
    decide(second)
    sign_in(page, prosecutor)
    expect(page.locator("[name=note]")).to_have_value(NOTE)
    decide(second)
    expect(page.locator("#last")).to_contain_text(second.protocol)
    assert Note.objects.values_list("petition", "text").get() == (second.pk, NOTE)
    assert "draft " not in stored(page)


def test_a_correction_survives_an_expired_session_and_keeps_a_colleagues_change(page_for, clerk, make_petition):
    petition, page = make_petition(), page_for(clerk)
    page.goto(f"/atendimentos/{petition.pk}/corrigir/")
    page.get_by_label("Relato").fill(f"{ACCOUNT} {NOTE}")
    Session.objects.all().delete()
    petition.change(name="Ana Prado")
    page.get_by_role("button", name="Salvar").click()

    sign_in(page, clerk)
    expect(page.get_by_text("O que você tinha digitado")).to_be_visible()
    page.get_by_role("button", name="Salvar").click()
    expect(page.get_by_text("Registro corrigido")).to_be_visible()
    assert Petition.objects.values_list("text", "name").get() == (f"{ACCOUNT} {NOTE}", "Ana Prado")
    assert "draft " not in stored(page)


def test_an_open_form_outlives_a_sign_in_in_another_tab_but_not_another_persons(page_for, clerk, prosecutor):
    page = page_for(clerk)
    other_tab = page.context.new_page()

    def sign_in_again(user):
        Session.objects.all().delete()
        other_tab.goto("/novo/")
        sign_in(other_tab, user)

    page.goto("/novo/")
    sign_in_again(clerk)
    page.get_by_label("Relato").fill(ACCOUNT)
    page.get_by_label("Forma de atendimento").select_option("Carta")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#protocol")).to_be_visible()
    assert Petition.objects.get().text == ACCOUNT

    page.goto(f"/atendimentos/{Petition.objects.get().pk}/corrigir/")
    page.get_by_label("Relato").fill(NOTE)
    page.wait_for_function("() => sessionStorage.length")
    sign_in_again(prosecutor)
    expect(page.locator(".me")).to_have_text(str(prosecutor))
    expect(page.get_by_label("Relato")).to_have_value(ACCOUNT)
    assert "Zuleica" not in stored(page)

    sign_in_again(clerk)
    expect(page.get_by_label("Relato")).to_have_value(NOTE)
    other_tab.get_by_role("button", name="Sair").click()
    expect(page).to_have_url(re.compile("/entrar/"))

"""What staff see of answers, in a browser."""

from django.urls import reverse
from playwright.sync_api import expect

from tests.browser import reviewing, violations


def test_asking_closing_and_handing_over_the_notice(page_for, filed, prosecutor):
    vague, other = filed(), filed(contact="")
    page = page_for(prosecutor)
    page.goto(reverse("queue"))
    reviewing(page, vague)
    page.keyboard.press("?")
    page.keyboard.type("Qual é o remédio? 1 ou 2?")
    assert violations(page) == []
    page.get_by_role("button", name="Confirmar").click()
    reviewing(page, other)
    expect(page.locator("#last")).to_contain_text("aguardando informações")
    assert vague.messages.get(kind="details").question == "Qual é o remédio? 1 ou 2?"

    page.locator("summary", has_text="Outros motivos").click()
    page.get_by_role("button", name="Relato incompreensível").click()
    expect(page.locator("#last")).to_contain_text("Relato incompreensível")
    page.goto(other.get_absolute_url())
    page.get_by_role("button", name="Imprimir o aviso agora").click()
    expect(page.locator(".letter")).to_contain_text("Não conseguimos entender")
    assert violations(page) == []
    page.get_by_label("Entregue pessoalmente").check()
    page.get_by_role("button", name="Salvar").click()
    expect(page.locator("#answers")).to_contain_text("recurso até")
    assert violations(page) == []

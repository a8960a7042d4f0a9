import re

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from petitions.records.models import Petition
from tests.conftest import ACCOUNT, PASSWORD


def test_a_clerks_day(page_for, clerk, prosecutor, make_petition):
    earlier = make_petition(cpf="529.982.247-25")
    page = page_for(clerk)
    page.goto("/")
    page.get_by_role("main").get_by_role("link", name="Novo atendimento").click()

    page.get_by_label("Relato").fill(ACCOUNT)
    page.get_by_label("CPF").fill("52998224725")
    expect(page.locator("#warnings")).to_contain_text("Possível duplicidade")
    expect(page.locator("#warnings")).to_contain_text("Atendimentos anteriores com este nome ou CPF")
    expect(page.locator("#suggestions")).to_contain_text("Você pode registrar o atendimento mesmo assim")

    page.get_by_label("Há risco imediato").check()
    expect(page.locator(".to-call")).to_be_visible()
    expect(page.locator(".to-call")).to_contain_text(prosecutor.name)

    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Informe como o atendimento chegou")).to_be_visible()
    expect(page.get_by_label("Forma de atendimento")).to_be_focused()
    expect(page.get_by_label("Relato")).to_have_value(ACCOUNT)

    page.get_by_label("Forma de atendimento").select_option("Telefone")
    expect(page.get_by_text("Informe como o atendimento chegou")).to_be_hidden()
    page.get_by_label("Área", exact=True).select_option("Saúde")
    page.get_by_role("button", name="Registrar atendimento").dblclick()
    expect(page.locator("#protocol")).to_be_visible()
    petition = Petition.objects.exclude(pk=earlier.pk).get()
    assert (petition.protocol, petition.urgent) == (page.locator("#protocol").inner_text(), True)

    page.keyboard.press("Enter")
    expect(page.get_by_label("Relato")).to_be_focused()
    expect(page.get_by_label("Relato")).to_have_value("")

    page.get_by_role("link", name="Consultar protocolo").click()
    page.get_by_label("Protocolo, CPF ou nome completo").fill(petition.protocol)
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_contain_text("Aguardando validação")
    expect(page.get_by_role("main")).not_to_contain_text("remédio")


def test_a_draft_survives_a_reload_a_lost_connection_and_an_expired_sign_in(page_for, clerk):
    page, text = page_for(clerk), "Ônibus 🚌 quebrado\nhá três semanas."
    page.goto("/novo/")
    page.get_by_label("Relato").fill(text)
    page.get_by_label("Forma de atendimento").select_option("Carta")
    page.get_by_label("60 anos ou mais").check()

    page.reload()
    expect(page.get_by_label("Relato")).to_have_value(text)
    expect(page.get_by_label("60 anos ou mais")).to_be_checked()

    page.context.set_offline(True)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#toasts")).to_contain_text("O servidor não respondeu")
    Session.objects.all().delete()
    page.context.set_offline(False)

    page.keyboard.press("Control+Enter")
    expect(page).to_have_url(re.compile("/entrar/"))
    page.locator("[name=login]").fill(clerk.username)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Relato")).to_have_value(text)

    page.keyboard.press("Control+Enter")
    expect(page.locator("#protocol")).to_be_visible()
    assert Petition.objects.values_list("text", "channel", "priorities").get() == (text, "letter", ["over_60"])


def test_a_save_whose_answer_is_lost_is_not_doubled(page_for, clerk):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page = page_for(clerk)
    page.goto("/novo/")
    page.get_by_label("Relato").fill(ACCOUNT)
    page.get_by_label("Forma de atendimento").select_option("Carta")
    page.route("**/novo/", lose_the_answer)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#toasts")).to_contain_text("O servidor não respondeu")

    page.unroute("**/novo/")
    page.reload()
    expect(page.locator("#warnings")).to_contain_text("já está registrado")
    page.get_by_label("Relato").fill(f"{ACCOUNT} Insulina.")
    page.get_by_label("Há risco imediato").check()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#protocol")).to_be_visible()
    assert Petition.objects.values_list("text", "urgent").get() == (f"{ACCOUNT} Insulina.", True)


def test_a_document_fills_the_account_and_stays_attached(page_for, clerk):
    letter = b"Subject: Creche sem vaga\n\nMinha filha espera desde fevereiro."
    page = page_for(clerk)
    page.goto("/novo/")

    page.locator("#document").set_input_files({"name": "foto.pdf", "mimeType": "", "buffer": b"%PDF-1.7 cortado"})
    expect(page.locator("#unread")).to_contain_text(re.compile("foto.pdf: .* danificado"))
    page.locator("#document").set_input_files({"name": "carta.eml", "mimeType": "", "buffer": letter})
    expect(page.get_by_label("Relato")).to_have_value(re.compile("Minha filha espera desde fevereiro"))
    page.get_by_label("Forma de atendimento").select_option("E-mail")
    page.get_by_role("button", name="Registrar atendimento").click()
    page.get_by_role("link", name="Abrir o atendimento").click()

    with page.expect_download() as download:
        page.get_by_role("link", name="carta.eml").click()
    assert download.value.path().read_bytes() == letter

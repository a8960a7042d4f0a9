"""From a new office to a model that has learned a correction, on real processes and in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.conftest import PASSWORD

ACCOUNT = "Olá 😟\nO posto de saúde não entrega o remédio da minha avó,\ne a farmácia do SUS só manda esperar."
TRAINING = 300_000  # milliseconds


def type_account(page):
    page.goto("/novo/")
    page.get_by_label("Relato").fill(ACCOUNT)
    expect(page.locator(".option")).to_have_count(5, timeout=TRAINING)


def highlighted(page):
    visible = "marks => marks.filter(m => getComputedStyle(m).boxShadow !== 'none').map(m => m.textContent)"
    return {word.lower() for word in page.locator("mark").evaluate_all(visible)}


@pytest.mark.slow
def test_register_correct_retrain_restart_and_see_the_correction_learned(
    installation, open_page, checkpoint, encoder_cache, tmp_path
):
    """The default blend, all five members of it. Only its encoder is tiny, to need no download."""
    del installation.environment["TRIAGEM_MODEL"]
    cache = shutil.copytree(encoder_cache, tmp_path / "cache")
    installation.environment |= {"TRIAGEM_ENCODER": str(checkpoint), "XDG_CACHE_HOME": str(cache)}
    assert installation.manage("fetch_encoder") == "The encoder is ready.\n"
    # Six areas train in a third of the time that 18 take.
    retire = "Area.objects.exclude(code__in='HEA CON ELD EDU ENV LAB'.split()).update(retired=True)"
    installation.shell(f"{retire}; Office.objects.update(blind_percent=0)")
    installation.start()
    page = open_page(installation.url)
    page.goto(re.search(r"http\S+/primeiro-acesso/\S+", installation.log)[0])
    for field, value in {
        "name": "Ana Prado",
        "username": "ana",
        "password1": PASSWORD,
        "password2": PASSWORD,
    }.items():
        page.locator(f"[name={field}]").fill(value)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Olá, Ana Prado")).to_be_visible()

    type_account(page)
    options = page.locator(".option")
    expect(options.first).to_contain_text("Saúde")
    expect(page.locator("#suggestions")).to_contain_text("Modelo inicial")
    assert page.locator("#mirror").text_content() == ACCOUNT + "\n"
    for_health = highlighted(page)
    assert for_health & {"posto", "saúde", "remédio", "farmácia", "sus"}
    assert for_health <= set(re.findall(r"\w+", ACCOUNT.lower()))
    options.nth(1).hover()
    assert highlighted(page) != for_health

    options.first.click()
    page.get_by_label("Forma de atendimento").select_option("Presencial")
    page.get_by_role("button", name="Registrar atendimento").click()
    protocol = page.locator("#protocol").inner_text()

    page.get_by_role("link", name="Fila de validação").click()
    expect(page.locator("#review[data-ready] article")).to_contain_text(protocol)
    expect(options).to_have_count(5, timeout=TRAINING)
    assert highlighted(page) & for_health
    page.keyboard.type("consum")
    page.keyboard.press("Enter")
    expect(page.locator("#last")).to_contain_text("Consumidor")

    page.get_by_role("link", name="Modelos").click()
    page.get_by_role("button", name="Retreinar").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_hidden(timeout=TRAINING)
    describe = "live = Serving.get().version; print(live.is_starter, *live.report.members)"
    is_starter, *members = installation.shell(describe).split()
    assert is_starter == "False"
    assert set(members) == {"linear", "encoder", "likeness", "lstm", "mfmi"}
    expect(page.get_by_label("Qual rede responde")).to_contain_text(re.compile("LSTM.*MFMI", re.DOTALL))

    installation.restart()
    type_account(page)
    expect(options.first).to_contain_text("Consumidor")
    assert "farmácia" not in installation.log

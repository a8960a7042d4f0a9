from playwright.sync_api import expect

from petitions.office.models import Role
from petitions.records.models import Petition, Source, State
from petitions.review.models import Decision
from petitions.routing.models import Rule
from tests.browser import reviewing


def test_a_prosecutors_day_by_keyboard(page_for, prosecutor, make_petition, give_suggestion, other_unit):
    Rule.objects.create(area_id="HEA", unit=other_unit)
    first, second, third, blind = (make_petition(blind=number == 3, clerk_area_id="ELD") for number in range(4))
    for petition in (first, second, third, blind):
        give_suggestion(petition)
    page = page_for(prosecutor)
    page.goto("/fila/")
    keys = page.keyboard

    reviewing(page, first)
    expect(page.locator(".option").first).to_contain_text(other_unit.name)
    keys.press("Enter")  # nothing is preselected
    keys.press("1")
    reviewing(page, second)
    expect(page.locator("#last")).to_contain_text(other_unit.name)

    keys.press("Control+z")
    reviewing(page, first)
    keys.press("+")
    keys.type("Falei com 2 vizinhos.")
    keys.press("Escape")
    keys.press("2")
    reviewing(page, second)

    keys.press("0")
    reviewing(page, third)
    keys.type("educa")
    keys.press("Enter")

    reviewing(page, blind)
    expect(page.locator("#review")).to_contain_text("Revisão às cegas")
    for hint in (".option", "mark", f"text={other_unit.name}", "text=Área indicada"):
        expect(page.locator(hint)).to_have_count(0)
    keys.type("sus")
    keys.press("Enter")
    expect(page.locator("#review[data-ready]")).to_contain_text("Confirme o destino")
    keys.press("Enter")

    expect(page.get_by_role("button", name="Rever os que você pulou (1)")).to_be_visible()
    assert list(Petition.objects.order_by("pk").values_list("area", "state", "source")) == [
        ("ELD", State.VALIDATED, Source.SEEN),
        (None, State.WAITING, ""),
        ("EDU", State.VALIDATED, Source.SEEN),
        ("HEA", State.FORWARDED, Source.BLIND),
    ]
    assert first.notes.get().text == "Falei com 2 vizinhos."


def test_the_page_stays_and_says_so_when_a_decision_is_not_saved(
    page_for, prosecutor, make_user, make_petition, give_suggestion
):
    petition, colleague = make_petition(), make_user(Role.PROSECUTOR)
    give_suggestion(petition)
    page, other_page = page_for(prosecutor), page_for(colleague)
    page.goto("/fila/")
    reviewing(page, petition)

    page.context.set_offline(True)
    page.keyboard.press("1")
    expect(page.locator("#toasts")).to_contain_text("O servidor não respondeu")
    reviewing(page, petition)
    page.context.set_offline(False)

    other_page.goto(f"/fila/{petition.pk}/")
    other_page.get_by_role("button", name="Assumir a revisão").click()
    expect(other_page.locator("#review[data-ready] #decision")).to_be_visible()
    other_page.keyboard.press("3")
    expect(other_page.locator("#last")).to_be_visible()

    page.keyboard.press("1")
    expect(page.locator("#review")).to_contain_text(f"Sua decisão não foi salva. {colleague.name} já decidiu")
    assert Decision.objects.values_list("user", "area").get() == (colleague.pk, "CON")


def test_the_receiving_prosecutor_answers_an_alert_receives_one_and_returns_another(
    page_for, prosecutor, make_user, make_petition, other_unit, client_for
):
    Rule.objects.create(area_id="HEA", unit=other_unit)
    receiver, urgent, misrouted = (
        make_user(Role.PROSECUTOR, units=[other_unit]),
        make_petition(urgent=True),
        make_petition(),
    )
    for petition in (urgent, misrouted):
        client_for(prosecutor).post(f"/fila/{petition.pk}/decidir/", {"revision": 0, "area": "HEA"})
    page = page_for(receiver)
    page.goto("/")

    expect(page.locator("#alerts")).to_contain_text("1 atendimento urgente")
    page.get_by_role("button", name="Dar ciência").click()
    expect(page.locator("#alerts")).to_be_hidden()

    page.get_by_role("link", name="A receber").click()
    page.get_by_role("link", name=urgent.protocol).click()
    page.get_by_role("button", name="Receber").click()
    page.get_by_role("button", name="Confirmar").click()
    expect(page.locator("#state")).to_have_text("Recebido pela unidade")

    page.goto(misrouted.get_absolute_url())
    page.get_by_role("button", name="Devolver à origem").click()
    page.get_by_role("textbox", name="Motivo").fill("É plano de saúde.")
    page.get_by_role("button", name="Confirmar").click()
    expect(page.get_by_text("Atendimento devolvido.")).to_be_visible()

    assert "É plano de saúde." in client_for(prosecutor).get("/fila/").text


def test_a_suggestion_that_comes_late_appears_by_itself(page_for, prosecutor, make_petition, give_suggestion):
    petition, page = make_petition(), page_for(prosecutor)
    page.goto("/fila/")
    reviewing(page, petition)
    expect(page.locator("#decision")).to_contain_text("Ainda não há sugestão")

    suggestion = give_suggestion(petition)

    expect(page.locator("#account mark")).to_have_text("O")
    page.keyboard.press("2")
    expect(page.locator("#last")).to_contain_text("Pessoa Idosa")
    assert Decision.objects.get().shown_suggestion == suggestion

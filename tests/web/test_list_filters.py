from django.urls import reverse
from playwright.sync_api import expect

from petitions.office.models import Unit
from petitions.web.pagination import PAGE_SIZE
from petitions.web.petitions import search


def test_the_folded_filters_load_when_opened_and_one_in_use_stays_in_view(page_for, clerk, make_petition):
    Unit.objects.create(name='<b>"Sul" & Norte')
    make_petition(channel="phone")
    make_petition(channel="letter")
    page = page_for(clerk)
    page.goto(reverse("petitions"))

    page.get_by_text("Mais filtros").press("Enter")
    page.get_by_label("Forma de atendimento").select_option("phone")
    assert '<b>"Sul" & Norte' in page.get_by_label("Unidade").inner_text()
    page.get_by_role("search").get_by_role("button").click()

    page.get_by_text("1 atendimento", exact=True).wait_for()
    assert page.get_by_label("Forma de atendimento").input_value() == "phone"


def test_a_search_changes_the_results_and_the_address_and_back_returns(page_for, clerk, make_petition):
    school, litter = make_petition("Falta vaga na escola."), make_petition("Há lixo na praça.")
    page = page_for(clerk)
    page.goto(reverse("petitions"))
    box, rows = page.get_by_role("search").get_by_label("Busca"), page.locator("#results tbody th a")

    box.fill("escola")
    box.press("Enter")
    expect(rows).to_have_text([school.protocol])
    expect(page.locator("#count")).to_have_text("1 atendimento")
    expect(page.locator("#export [name=q]")).to_have_value("escola")
    expect(box).to_be_focused()
    assert "q=escola" in page.url

    page.go_back()
    expect(rows).to_have_text([litter.protocol, school.protocol])


def test_a_mistaken_filter_reloads_the_page_to_show_its_error(client_for, clerk):
    client, url = client_for(clerk), f"{reverse('petitions')}?since=ontem"
    assert client.get(url, headers={"HX-Request": "true"})["HX-Redirect"] == url
    assert "field-error" in client.get(url).text


def test_a_long_list_is_counted_to_its_end_on_request(client_for, clerk, make_petition, monkeypatch):
    monkeypatch.setattr(search, "MAX_TOTAL", 2)
    client, url = client_for(clerk), reverse("petition_count")
    for channel in ("phone", "phone", "letter"):
        make_petition(channel=channel)

    assert ">2 atendimentos<" in client.get(url, {"channel": "phone"}).text
    bounded = client.get(url).text
    assert ">mais de 2 atendimentos<" in bounded and f'hx-get="{url}?all=1"' in bounded
    assert ">3 atendimentos<" in client.get(url, {"all": 1}).text


def test_a_page_past_the_end_shows_the_last_one(client_for, clerk, make_petition):
    oldest, *_others = [make_petition() for _ in range(PAGE_SIZE + 1)]
    response = client_for(clerk).get("/atendimentos/", {"page": 99})
    assert (response.context["page"].number, response.context["page"].petitions) == (2, [oldest])
    assert "Ainda não há" not in response.text

from django.urls import reverse

from petitions.office.models import Unit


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

import pytest
from playwright.sync_api import expect


@pytest.mark.once
def test_a_phone_shows_every_column_of_a_list_under_its_name(page_for, administrator, prosecutor):
    page = page_for(administrator)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/usuarios/")
    cell = page.get_by_role("row", name=prosecutor.name).locator("td").last
    expect(cell).to_have_attribute("data-label", "Último acesso")
    assert page.get_by_role("region", name="Usuários").evaluate("list => list.scrollWidth <= list.clientWidth")

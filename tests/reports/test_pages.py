import csv
import html
import io
import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from python_calamine import CalamineWorkbook

from petitions.office.models import AuditEntry
from petitions.records.models import Channel, Petition, Source, State
from petitions.reports.measures import MEASURES
from petitions.routing.models import Forwarding
from petitions.web import charts
from tests.browser import violations

FORMULA = '=HYPERLINK("x")<b>'


@pytest.fixture
def history(unit, other_unit):
    """Every combination of a few values, so that each row and column has something of its own to count."""
    now = timezone.now()
    for n in range(24):
        received = now - timedelta(days=3 + 4 * n)
        decided = n % 4 > 0
        petition = Petition.objects.create(
            text="Falta remédio." if n % 2 else "Falta creche.",
            unit=unit,
            received=received,
            due=received.date() + timedelta(days=30),
            channel=[Channel.PHONE, Channel.EMAIL][n % 2],
            comarca=["Lapa", FORMULA, ""][n % 3],
            municipality=["Lapa", ""][n % 5 > 2],
            state=[State.WAITING, State.FORWARDED, State.RECEIVED, State.VALIDATED][n % 4],
            destination=other_unit if n % 4 == 1 else None,
            area_id=["HEA", "EDU"][n % 7 > 3] if decided else None,
            source=Source.SEEN if decided else "",
            suggested_area_id="HEA" if n % 8 else None,
            clerk_area_id="HEA",
            returns=n % 4 == 0 and n < 12,
            validated_at=received + timedelta(hours=3 * n) if decided else None,
            acknowledged_at=received + timedelta(days=2) if n % 4 == 2 else None,
        )
        if petition.returns or petition.acknowledged_at:
            status, ended = "returned" if petition.returns else "received", received + timedelta(days=2)
            Forwarding.objects.create(
                petition=petition, origin=other_unit, destination=unit, status=status, ended=ended
            )


def links(response, path):
    found = re.findall(rf'<a href="({path}\?[^"]+)">([^<]+)</a>', response.text.partition("<tbody>")[2])
    return [(html.unescape(url), text) for url, text in found]


@pytest.mark.parametrize("name", MEASURES)
def test_every_linked_figure_opens_a_list_of_that_many_petitions(history, client_for, prosecutor, name):
    client = client_for(prosecutor)
    for by in MEASURES[name].dimensions:
        figures = links(client.get(reverse("statistics"), {"report": name, "by": by}), reverse("petitions"))
        assert figures
        for url, figure in figures[-6:]:
            counted = client.get(url.replace(reverse("petitions"), reverse("petition_count")))
            assert f">{figure} atendimento" in counted.text, url


@pytest.mark.parametrize("name", ["demand", "backlog", "corrections"])
def test_drilling_down_keeps_the_rows_total_until_nothing_is_left_to_split(history, client_for, manager, name):
    client = client_for(manager)
    page, steps = client.get(reverse("statistics"), {"report": name}), 0
    while rows := links(page, reverse("statistics")):
        row = [row for row in page.context["shown"].report.rows if row.tally["all"]][-1]
        page, steps = client.get(rows[-1][0]), steps + 1
        assert page.context["shown"].total["all"] == row.tally["all"]
        assert steps < 10
    assert steps >= 4


def test_a_manager_gets_no_link_to_petitions_and_cannot_count_by_words(history, client_for, manager):
    page = client_for(manager).get(reverse("statistics"), {"report": "demand", "q": "creche", "only": "secret"})
    assert page.context["shown"].total["all"] == 24
    assert reverse("petitions") not in page.text


@pytest.mark.parametrize("name", ["statistics", "statistics_export"])
def test_a_clerk_is_kept_out(client_for, clerk, name):
    assert client_for(clerk).get(reverse(name), {"report": "demand", "format": "csv"}).status_code == 403


def test_exports_hold_the_table_with_text_as_text_and_are_audited(history, client_for, manager):
    def exported(format):
        query = {"report": "corrections", "by": "comarca", "format": format}
        return client_for(manager).get(reverse("statistics_export"), query).getvalue()

    rows = list(csv.reader(io.StringIO(exported("csv").decode("utf-8-sig")), delimiter=";"))
    assert rows[0][:4] == ["Comarca", "Comparados", "Corrigidos", "Taxa de correção (%)"]
    assert rows[1][0] == f"'{FORMULA}"
    assert rows[-1] == ["Total", "18", "6", "33,3", "0", ""]

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(exported("xlsx")))
    cells = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert cells[1][0] == FORMULA
    assert cells[-1] == ["Total", 18, 6, 33.3, 0, ""]
    assert AuditEntry.objects.filter(user=manager, action="export.statistics").count() == 2


def test_bad_filters_are_named_and_give_no_figures(history, client_for, manager):
    client = client_for(manager)
    page = client.get(reverse("statistics"), {"report": "demand", "since": "ontem"})
    assert "Informe uma data válida" in page.text
    assert "<table" not in page.text
    assert client.get(reverse("statistics"), {"report": "demand", "by": "name"}).status_code == 404
    refused = client.get(reverse("statistics_export"), {"report": "demand", "format": "csv", "unit": "x"})
    assert "Content-Disposition" not in refused


@pytest.mark.parametrize("query", [{}, *({"report": name} for name in MEASURES)])
def test_a_new_office_sees_an_empty_state(client_for, manager, query):
    assert "Ainda não há o que contar" in client_for(manager).get(reverse("statistics"), query).text


def test_charts_are_to_scale_and_keep_labels_as_text():
    drawn = charts.column_chart(
        "t", ["a", "b"], [charts.Bar(FORMULA, [10, 20], "30"), charts.Bar("y", [0, 5], "5")]
    )
    assert re.findall(r'y="([\d.]+)%" height="([\d.]+)%"', drawn) == [
        ("66.67", "33.33"),
        ("0.00", "66.67"),
        ("83.33", "16.67"),
    ]
    assert "<b>" not in drawn
    assert 'points="0.00,75.00 100.00,0.00"' in charts.line_chart("t", {"a": [(1, 0.25), (3, 1)]}, y_range=(0, 1))


def test_a_manager_drills_down_by_keyboard_on_accessible_pages(history, page_for, manager):
    page = page_for(manager)
    page.goto(reverse("statistics"))
    assert violations(page) == []
    page.get_by_role("link", name="Demanda", exact=True).press("Enter")
    page.get_by_role("columnheader", name="Mês").wait_for()
    assert violations(page) == []
    page.locator("tbody th a").first.press("Enter")
    page.get_by_role("columnheader", name="Área").wait_for()
    assert violations(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Excel").press("Enter")
    assert download.value.suggested_filename.startswith("demanda-area-")

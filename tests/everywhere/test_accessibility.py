"""Follow the links of the demonstration, and check one page of each kind."""

from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import resolve
from playwright.sync_api import expect

from petitions.demo.loading import load
from petitions.learning import runs
from petitions.learning.models import Run
from petitions.learning.runs.execution import execute
from petitions.office.actors import OPERATOR
from petitions.office.models import Role, Unit
from petitions.records.models import Petition, State
from petitions.suggestions import scoring
from tests.browser import violations
from tests.everywhere.site import KEY

DOWNLOADS = ("export", "attachment", "template", "rejected")
COLOURFUL = ("home", "queue", "petitions", "statistics", "model_version")  # between them, every colour
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 360, "height": 740}


def kind_of(url):
    parts = urlsplit(url)
    return resolve(parts.path).view_name, bool(parse_qs(parts.query))


def faults(page, *, also_dark=True):
    """What axe finds on a laptop in the light theme and on a phone in the dark one."""
    found = violations(page)
    page.set_viewport_size(PHONE)
    if also_dark:
        page.emulate_media(color_scheme="dark")
        found += violations(page)
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append(f"{page.url}: scrolls sideways on a phone")
    page.set_viewport_size(LAPTOP)
    page.emulate_media(color_scheme="light")
    return found


def crawl(page, *starts):
    waiting, visited, found = list(starts), set(), []
    while waiting:
        url = waiting.pop(0)
        kind = kind_of(url)
        if kind in visited or kind[0].endswith(DOWNLOADS) or kind[0].startswith("api:"):
            continue
        visited.add(kind)
        assert page.goto(url).ok, url
        found += faults(page, also_dark=kind[0] in COLOURFUL)
        waiting += page.locator("a[href]").evaluate_all(
            "all => all.filter(a => a.origin === origin).map(a => a.href)"
        )
    return {name for name, _ in visited}, found


@pytest.mark.slow
def test_every_page_meets_wcag_22_aa(request, page_for, open_page, live_server, quick_training):
    load()
    execute(runs.start(OPERATOR, Run.Kind.TRAINING, claimed=True))
    waiting = Petition.objects.filter(state=State.WAITING)
    scoring.score(list(waiting), explain=True)
    request.getfixturevalue("plant")()  # after the demonstration, which wants an empty database
    everyone = request.getfixturevalue("make_user")(*Role, units=Unit.objects.filter(outside=False))
    page = page_for(everyone)

    visited, found = crawl(page, "/", f"/titulares/registros/{KEY}/")
    visitors_pages, more = crawl(open_page(live_server.url), "/entrar/")

    page.goto(f"/fila/{waiting.filter(blind=True).first().pk}/")
    page.keyboard.type("sa")
    more += faults(page)
    page.goto(f"/atendimentos/{KEY}/")
    page.get_by_role("button", name="Prorrogar o prazo").click()
    more += faults(page)
    page.goto("/novo/")
    page.get_by_label("Há risco imediato").check()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".field-error").first).to_be_visible()
    more += faults(page)

    assert visited >= {"queue", "petition", "statistics", "model_version", "import", "rules", "petition_readers"}
    assert "account_login" in visitors_pages
    assert "\n".join(found + more) == ""

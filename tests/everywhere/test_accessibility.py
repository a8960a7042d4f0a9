"""Follow the links of the demonstration, then try every route, and check one page of each kind."""

from urllib.parse import parse_qs, urlsplit

import pytest
from django.test import Client
from django.urls import resolve
from playwright.sync_api import expect

from petitions.demo.loading import load
from petitions.learning import runs
from petitions.learning.models import Run
from petitions.learning.runs.execution import execute
from petitions.office.actors import OPERATOR
from petitions.office.models import Role, Unit
from petitions.records.models import Channel, Petition, State
from petitions.suggestions import scoring
from tests.browser import violations
from tests.everywhere.site import KEY, request, urls

# Between them, every colour.
COLOURFUL = ("home", "queue", "petitions", "statistics", "model_version", "portal_form", "citizen_status")
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 360, "height": 740}


def kind_of(url):
    parts = urlsplit(url)
    return resolve(parts.path).view_name, bool(parse_qs(parts.query))


def faults(page, *, also_dark=True):
    """What axe finds on a laptop in the light theme and on a phone in the dark one."""
    page.evaluate("document.querySelectorAll('main details').forEach(each => each.open = true)")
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


def is_page(client, url):
    """Not a download, a fragment, or a redirect to one or to another site."""
    response = request(client, "get", url)
    if response.status_code == 302 and response["Location"].startswith("/"):
        return is_page(client, response["Location"])
    return response.status_code == 200 and response.body.lstrip().startswith("<!doctype html>")


def crawl(page, client, starts, visited):
    waiting, found = list(starts), []
    while waiting:
        url = waiting.pop(0)
        kind = kind_of(url)
        if kind in visited or kind[0].startswith("api:") or not is_page(client, url):
            continue
        visited.add(kind)
        assert page.goto(url).ok, url
        found += faults(page, also_dark=kind[0] in COLOURFUL)
        links = page.locator("a[href]").evaluate_all(
            "all => all.filter(a => a.origin === origin).map(a => a.pathname + a.search)"
        )
        waiting += dict.fromkeys(links)
    return found


def of_every_sort():
    """A petition in each state, from each channel, and with a row in each table that points at petitions."""
    petitions = Petition.objects.order_by("state", "pk")
    sorts = [{"state": state} for state in State] + [{"channel": Channel.WEB}, {"channel": Channel.EMAIL}]
    sorts += [{f"{relation.name}__isnull": False} for relation in Petition._meta.related_objects]
    return {petition for sort in sorts if (petition := petitions.filter(**sort).last())}


@pytest.mark.slow
def test_every_page_meets_wcag_22_aa(request, page_for, open_page, live_server, client_for, quick_training):
    load()
    execute(runs.start(OPERATOR, Run.Kind.TRAINING, claimed=True))
    waiting = Petition.objects.filter(state=State.WAITING)
    scoring.score(list(waiting), explain=True)
    request.getfixturevalue("plant")()  # after the demonstration, which wants an empty database
    everyone = request.getfixturevalue("make_user")(*Role, units=Unit.objects.filter(outside=False))
    page = page_for(everyone)

    client, visited, visitors_pages = client_for(everyone), set(), set()
    found = crawl(page, client, ["/"], visited)
    for_staff = [url for url in urls().values() if hasattr(resolve(url).func, "roles")]
    found += crawl(page, client, for_staff, visited)  # those to which no link led
    more = crawl(open_page(live_server.url), Client(), ["/entrar/", "/cidadao/"], visitors_pages)

    for petition in of_every_sort():
        for url in (petition.get_absolute_url(), *[f"/fila/{petition.pk}/"] * (petition.state == State.WAITING)):
            if is_page(client, url):
                page.goto(url, wait_until="networkidle")  # for the parts that load in the background
                more += faults(page, also_dark=False)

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

    names = {name for name, _ in visited}
    assert names >= {"queue", "petition", "statistics", "model_version", "import", "rules", "petition_readers"}
    assert names >= {"requested_record", "channels", "answer_settings", "answers", "regions"}
    assert {name for name, _ in visitors_pages} >= {"account_login", "portal_form", "citizen_status"}
    assert "\n".join(found + more) == ""

"""Every route on the public host, and every public route against a secret petition."""

import re
import runpy

import pytest
import requests
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from django.urls import resolve

from petitions.answers.acknowledgement import open_correspondence
from petitions.api import tokens
from petitions.config.paths import PACKAGE
from petitions.config.settings import environment
from petitions.office.models import Role
from petitions.records import history
from petitions.web.portal import floods
from tests.everywhere.site import request, urls
from tests.installation import ROOT
from tests.plugin import go_without
from tests.portal.form import ACCOUNT, ADDRESS, PERSON, filled
from tests.servers import Nginx, NotInstalled

pytestmark = pytest.mark.once

HOST = "cidadao.mp.example"
RANDOM = re.compile(r'value="[0-9a-f-]{32,36}"|class="code"[^<]*|\d\d:\d\d')


def public_urls():
    return {name: url for name, url in urls().items() if getattr(resolve(url).func, "is_public", False)}


@pytest.fixture
def own_host(settings):
    settings.TRIAGEM_PUBLIC_URL = f"http://{HOST}"
    settings.ALLOWED_HOSTS = [HOST, "testserver"]


def test_no_staff_page_or_api_answers_on_the_public_host_even_to_staff(portal, own_host, make_user, administrator):
    secret = tokens.issue(administrator, make_user(Role.CLERK, is_system=True), "SAJ", ["read"])
    client = Client(headers={"Host": HOST, "Authorization": f"Bearer {secret}"})
    client.force_login(make_user(*Role))
    missing = client.get("/nothing/")
    closed = {*urls().values()} - {*public_urls().values(), "/"}

    answers = {
        (each.status_code, each.text)
        for each in map(client.get, [*closed, "/entrar", "/cidadao/../", "/static/x"])
    }

    assert answers == {(404, missing.text)}
    assert "Triagem" not in missing.text
    assert client.post("/entrar/").status_code == 404
    assert client.get("/")["Location"] == ADDRESS
    assert client.get("/cidadao")["Location"] == ADDRESS
    for url in (ADDRESS, "/static/css/portal.css", public_urls()["citizen_status"]):
        assert client.get(url).status_code == 200, url


@pytest.mark.parametrize("host", [HOST.upper(), f"{HOST}.", f"{HOST}:8443"])
def test_nor_under_another_spelling_of_it(portal, own_host, host):
    assert Client().get("/entrar/", headers={"Host": host}).status_code == 404
    assert Client().get("/entrar/").status_code == 200


def test_the_documented_proxy_believes_neither_a_visitors_host_nor_their_address(
    portal, own_host, live_server, settings
):
    try:
        nginx = Nginx()
    except NotInstalled as error:
        go_without(error)
    [block] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/public-form.md").read_text(), re.DOTALL)
    nginx.location = f"server_name {HOST};\n{block.replace('http://127.0.0.1:8000', live_server.url)}"
    settings.TRIAGEM_PROXY_HEADER = "X-Real-IP"

    with nginx, requests.Session() as visitor:
        visitor.trust_env, visitor.verify = False, nginx.certificate
        assert visitor.get(f"{nginx.url}/entrar/", headers={"Host": "testserver"}).status_code == 404
        for number in range(2):
            sent = visitor.post(nginx.url + ADDRESS, filled(), headers={"X-Real-IP": f"203.0.113.{number}"})
            assert sent.status_code == 200

    assert len(floods.by_client.values) == 1


def test_plain_http_leads_to_the_public_host_and_never_names_the_staffs(portal, own_host, settings):
    settings.TRIAGEM_PUBLIC_URL, settings.SECURE_SSL_REDIRECT = f"https://{HOST}", True
    settings.SECURE_SSL_HOST = "triagem.mp.example"
    assert Client().get(ADDRESS, headers={"Host": HOST})["Location"] == f"https://{HOST}{ADDRESS}"


@pytest.mark.parametrize("address", [HOST, f"https://{HOST}", f"http://{HOST}/form", "http://127.0.0.1:9000"])
def test_an_address_that_would_not_work_is_refused_at_start(monkeypatch, address):
    monkeypatch.setattr(environment, "PUBLIC_URL", address)
    with pytest.raises(ImproperlyConfigured, match="TRIAGEM_PUBLIC_URL"):
        runpy.run_path(PACKAGE / "config/settings/security.py")


def test_public_pages_say_nothing_of_another_petition_and_leave_nothing_behind(portal, make_petition, prosecutor):
    def visit(protocol):
        guess = {"protocol": protocol, "code": "AAAA-BBBB-CCCC"}
        probes = [("get", guess), ("post", guess), ("post", filled(identity="identified", **PERSON))]
        return {
            (name, number): request(Client(REMOTE_ADDR=f"203.0.113.{number}"), method, url, data)
            for name, url in public_urls().items()
            for number, (method, data) in enumerate(probes)
        }

    def seen(responses):
        return {key: (each.status_code, RANDOM.sub("", each.body)) for key, each in responses.items()}

    protocol = f"{make_petition().protocol[:4]}-009001"
    before = visit(protocol)
    secret = make_petition(ACCOUNT, pk=9001, secret=True, name=PERSON["name"], cpf=PERSON["cpf"])
    history.add_note(prosecutor, secret.pk, "Está abrigada na casa da irmã.")
    open_correspondence(secret)
    after = visit(protocol)

    assert seen(before) == seen(after)
    assert {(each["Cache-Control"], len(each.cookies)) for each in after.values()} == {("no-store", 0)}

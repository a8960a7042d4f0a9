"""The nginx block of docs/deployment.md, in front of the real web server."""

import json
import re
import sqlite3
from contextlib import closing, contextmanager

import pytest
import requests
from django.conf import settings
from django.db import connection

from petitions.accounts.models import GroupGrant
from petitions.api import tokens
from petitions.exports.files import CHUNK
from petitions.lib import limits
from petitions.office.models import Role
from petitions.records.models import Petition
from tests.accounts.provider import Entra
from tests.accounts.test_entra import CAIO, PROSECUTORS, groups
from tests.conftest import ACCOUNT
from tests.installation import ROOT, Installation
from tests.plugin import go_without
from tests.servers import Nginx, NotInstalled, is_listening, wait_for

pytestmark = [pytest.mark.once, pytest.mark.django_db(transaction=True)]

[BLOCK] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def entra():
    with Entra() as server:
        yield server


@pytest.fixture(scope="module")
def nginx():
    try:
        return Nginx()
    except NotInstalled as error:
        go_without(error)


@pytest.fixture(scope="module")
def web(django_db_setup, tmp_path_factory, entra, nginx):
    """The web server alone, on the tests' own database."""
    variables = entra.variables | {
        "DATABASE_URL": f"sqlite:///{connection.settings_dict['NAME']}",
        "TRIAGEM_URL": nginx.url,
        "TRIAGEM_WEB_PROCESSES": "1",
    }
    with Installation(tmp_path_factory.mktemp("web"), **variables) as installation:
        process = installation.spawn("web", "--port", installation.port)
        wait_for(lambda: process.poll() is not None or is_listening(installation.port), "the web server")
        yield installation


@pytest.fixture
def visit(web, nginx, entra, unit):
    """Start nginx, and sign a prosecutor in through it and the provider."""
    GroupGrant.objects.create(group=PROSECUTORS, role=Role.PROSECUTOR, unit=unit)

    @contextmanager
    def visit(block=BLOCK, group_count=1):
        nginx.location = block.replace("http://127.0.0.1:8000", web.url)
        entra.person = CAIO | {"groups": groups(group_count)}
        with nginx, requests.Session() as browser:
            browser.trust_env, browser.verify = False, nginx.certificate
            browser.headers["Origin"] = nginx.url
            browser.get(f"{nginx.url}/entrar/")
            browser.post(f"{nginx.url}/entrar/oidc/", {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
            assert "Caio Prado" in browser.get(f"{nginx.url}/perfil/").text, web.log
            browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
            yield browser

    return visit


@contextmanager
def failing_to_audit(petition_id):
    """As when the disk fills up in the middle of an export."""
    with closing(sqlite3.connect(connection.settings_dict["NAME"], autocommit=True)) as database:
        database.execute(
            f"CREATE TRIGGER failure BEFORE INSERT ON office_auditentry WHEN NEW.petition_id = {petition_id}"
            " BEGIN SELECT RAISE(ABORT, 'disk full'); END"
        )
        try:
            yield
        finally:
            database.execute("DROP TRIGGER failure")


@pytest.mark.parametrize("block", [BLOCK, re.sub(r"proxy_http_version.*", "", BLOCK)], ids=["docs", "HTTP/1.0"])
def test_an_export_arrives_whole_or_fails(visit, nginx, make_petition, block):
    first = Petition.objects.values().get(pk=make_petition().pk)
    *_, last = Petition.objects.bulk_create(Petition(**first | {"id": None, "key": None}) for _ in range(CHUNK))
    address = f"{nginx.url}/exportar/?format=jsonl"

    with visit(block) as browser:
        assert len(browser.get(address).text.splitlines()) == CHUNK + 1
        with failing_to_audit(last.pk), pytest.raises(requests.RequestException):
            browser.get(address).raise_for_status()


@pytest.mark.parametrize("group_count", [1, 20, 60, 200, 201])
def test_signing_out_works_with_any_number_of_groups(visit, nginx, entra, group_count):
    with visit(group_count=group_count) as browser:
        page = browser.post(f"{nginx.url}/sair/")
    assert (page.status_code, page.url, entra.person) == (200, f"{nginx.url}/entrar/", {})


def test_a_large_upload_is_refused_by_the_app_in_its_own_words(visit, nginx):
    with visit() as browser:
        answer = browser.post(f"{nginx.url}/anexos/", files={"file": ("a.pdf", bytes(limits.DOCUMENT_BYTES + 1))})
    assert "limite de 25 MB" in answer.json()["error"]


def test_the_api_takes_a_chunked_body_directly_and_through_nginx(visit, web, nginx, make_user, administrator):
    secret = tokens.issue(administrator, make_user(Role.CLERK, is_system=True), "SAJ", ["create"])
    headers = {
        "Authorization": f"Bearer {secret}",
        "Content-Type": "application/json",
        "X-Forwarded-Proto": "https",
    }
    body = json.dumps({"text": ACCOUNT, "channel": "ombudsman"}).encode()
    padding = b" " * settings.DATA_UPLOAD_MAX_MEMORY_SIZE

    with visit() as browser:
        statuses = [
            browser.post(f"{url}/api/v1/petitions/", iter(chunks), headers=headers).status_code
            for url in (web.url, nginx.url)
            for chunks in ([body[:20], body[20:]], [body, padding])
        ]

    assert statuses == [201, 413, 201, 413]
    assert [petition.text for petition in Petition.objects.all()] == [ACCOUNT] * 2

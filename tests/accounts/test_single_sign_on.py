import runpy

import pytest
import requests
from django.test import Client
from playwright.sync_api import expect

from petitions.accounts.models import GroupGrant
from petitions.office.models import Role, User
from tests.accounts.provider import Provider
from tests.accounts.test_sign_in import is_in, sign_in

CAIO = {
    "sub": "f81d4fae",
    "preferred_username": "caio",
    "name": "Caio Prado",
    "email": "caio@mp.example",
    "email_verified": True,
    "groups": ["/promotores", "/pj2", "/futebol"],
}


def configure(variables, settings, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    configured = runpy.run_path("petitions/config/settings/security.py")
    for name in ("OIDC_ISSUER", "SOCIALACCOUNT_PROVIDERS", "SECURE_CSP"):
        setattr(settings, name, configured[name])


@pytest.fixture
def provider(settings, monkeypatch, administrator, client_for, unit, other_unit):
    """A provider, set up through the environment and the groups page as an office would."""
    for grant in (
        {"group": "/promotores", "role": Role.PROSECUTOR},
        {"group": "/pj2", "unit": other_unit.pk},
        {"group": "/balcao", "role": Role.CLERK, "unit": unit.pk},
    ):
        client_for(administrator).post("/usuarios/grupos/", grant)
    with Provider() as server:
        server.person = dict(CAIO)
        configure(server.variables, settings, monkeypatch)
        yield server


def through_provider(client=None):
    client = client or Client()
    callback = requests.get(client.post("/entrar/oidc/").url, allow_redirects=False, timeout=5).headers["Location"]
    client.callback, client.answer = callback, client.get(callback)
    return client


def refusal(client):
    assert not is_in(client)
    return client.get("/entrar/").text


@pytest.mark.django_db(transaction=True)
def test_a_browser_signs_in_and_out_through_the_provider(provider, live_server, open_page):
    page = open_page(live_server.url)
    page.goto("/perfil/")
    page.get_by_role("button", name="conta institucional").click()
    expect(page.get_by_text("geridas pelo login único")).to_be_visible()

    page.get_by_role("button", name="Sair").click()

    expect(page.get_by_role("heading", name="Entrar")).to_be_visible()
    assert provider.person == {}
    assert provider.sign_out_hint


def test_groups_give_roles_and_units_at_every_sign_in(provider, unit, other_unit):
    assert is_in(through_provider())
    caio = User.objects.get(username="caio")
    assert (caio.name, caio.roles, caio.unit_ids) == ("Caio Prado", [Role.PROSECUTOR], [other_unit.pk])

    provider.person["groups"] = ["/balcao"]
    assert is_in(through_provider())
    caio = User.objects.get(username="caio")
    assert (caio.roles, caio.unit_ids) == ([Role.CLERK], [unit.pk])


def test_someone_with_no_role_gets_no_account(provider):
    provider.person["groups"] = ["/pj2"]
    assert "Nenhum dos seus grupos" in refusal(through_provider())
    assert not User.objects.named("caio").exists()


def test_losing_every_group_also_ends_earlier_sessions(provider):
    earlier = through_provider()
    del provider.person["groups"]
    assert "Nenhum dos seus grupos" in refusal(through_provider())
    assert not is_in(earlier)

    provider.person = CAIO
    assert is_in(again := through_provider())
    assert not is_in(earlier)

    provider.person = CAIO | {"groups": []}
    assert through_provider(again).answer.status_code == 302
    assert "Nenhum dos seus grupos" in refusal(again)


def test_the_provider_does_not_undo_a_deactivation(provider):
    through_provider()
    User.objects.named("caio").update(is_active=False)
    assert "foi desativada" in refusal(through_provider())


def test_a_local_account_moves_over_when_name_and_verified_email_match(provider, make_user):
    local = make_user(Role.CLERK, username="caio")
    for doubt in ({"email_verified": False}, {"email": "outro@mp.example"}):
        provider.person = CAIO | doubt
        assert "Outra conta já se chama caio" in refusal(through_provider())
    assert is_in(sign_in("caio"))

    provider.person = CAIO
    client = through_provider()

    assert client.get("/perfil/").context["user"] == local
    assert not is_in(sign_in("caio"))
    assert client.get("/perfil/senha/").status_code == 409


def test_a_token_for_another_client_or_a_replayed_answer_is_refused(provider):
    replay = Client()
    replay.get(through_provider().callback)
    assert "O login único não funcionou" in refusal(replay)
    provider.audience = "outro-sistema"
    assert "O login único não funcionou" in refusal(through_provider())


@pytest.mark.parametrize("nonce", ["de outro pedido", None])
def test_a_token_that_answers_another_request_is_refused(provider, nonce):
    provider.person["nonce"] = nonce
    assert "O login único não funcionou" in refusal(through_provider())


def test_while_the_provider_is_down_people_can_sign_out_and_use_passwords(provider, administrator):
    client = through_provider()
    provider.shutdown()
    provider.server_close()

    client.post("/sair/")
    client.post("/entrar/oidc/")

    assert "O login único não funcionou" in refusal(client)
    assert is_in(sign_in(administrator.username))


def test_the_administrators_group_stays_while_nobody_has_a_password(provider, administrator):
    grant = GroupGrant.objects.create(group="/futebol", role=Role.ADMINISTRATOR)
    client = through_provider()
    client.post(f"/usuarios/{administrator.pk}/desativar/")
    assert "entrar com senha" in client.post(f"/usuarios/grupos/{grant.pk}/remover/").text
    client.post(f"/usuarios/{administrator.pk}/reativar/")
    client.post(f"/usuarios/grupos/{grant.pk}/remover/")
    assert not GroupGrant.objects.filter(pk=grant.pk).exists()
    assert "já tinha sido retirado" in client.post(f"/usuarios/grupos/{grant.pk}/remover/").text


def test_it_is_off_unless_configured(client, db):
    assert "conta institucional" not in client.get("/entrar/").text
    assert client.post("/entrar/oidc/").status_code == 404

import pytest

from petitions.accounts.models import GroupGrant
from petitions.office.models import Role, User
from tests.accounts.provider import Entra, object_id
from tests.accounts.test_sign_in import is_in, sign_in
from tests.accounts.test_single_sign_on import configure, refusal, through_provider

PROSECUTORS = object_id(1)
CAIO = {
    "sub": "OLu859SGc2Sr9ZsqbkG",
    "preferred_username": "caio@mp.example",
    "name": "Caio Prado",
    "email": "caio@mp.example",
    "groups": [PROSECUTORS],
}


def groups(count):
    return [object_id(number) for number in range(1, count + 1)]


@pytest.fixture
def entra(settings, monkeypatch, unit):
    GroupGrant.objects.create(group=PROSECUTORS, role=Role.PROSECUTOR, unit=unit)
    with Entra() as server:
        server.person = dict(CAIO)
        configure(server.variables, settings, monkeypatch)
        yield server


def test_over_200_groups_are_fetched_from_graph(entra, other_unit):
    GroupGrant.objects.create(group=object_id(250), role=Role.MANAGER, unit=other_unit)
    entra.person["groups"] = groups(250)
    assert is_in(through_provider())
    assert User.objects.get().roles == [Role.PROSECUTOR, Role.MANAGER]


@pytest.mark.parametrize("obstacle", ["no permission", "a group set up by name"])
def test_groups_that_cannot_be_fetched_change_no_role(entra, settings, monkeypatch, obstacle):
    earlier = through_provider()
    if obstacle == "no permission":
        configure({"OIDC_SCOPES": "openid profile email"}, settings, monkeypatch)
    else:
        GroupGrant.objects.create(group="Gestores", role=Role.MANAGER)
    entra.person["groups"] = groups(201)

    assert "Seus papéis não mudaram" in refusal(through_provider())
    assert User.objects.get().roles == [Role.PROSECUTOR]
    assert is_in(earlier)


@pytest.mark.parametrize("username", ["caio", "cprado"])
def test_a_local_account_is_not_doubled_and_its_owner_moves_it(entra, make_user, username):
    local = make_user(Role.CLERK, username=username, email="caio@mp.example")
    assert f"Outra conta já se chama {username}" in refusal(through_provider())

    client = sign_in(username)
    assert "Passar para a conta institucional" in client.get("/perfil/").text
    through_provider(client)

    assert client.get("/perfil/").context["user"] == User.objects.get() == local
    assert is_in(through_provider())
    assert not is_in(sign_in(username))


def test_a_colleagues_identity_is_not_attached_to_whoever_is_signed_in(entra, clerk):
    client = through_provider(sign_in(clerk.username))
    assert "não é o seu usuário nem o seu e-mail" in client.get("/perfil/").text
    assert not User.objects.get().uses_single_sign_on


def test_a_verified_domain_moves_the_account_unasked(entra, make_user):
    local = make_user(Role.CLERK, username="caio")
    entra.person["xms_edov"] = True
    assert through_provider().get("/perfil/").context["user"] == local


def test_a_deactivated_person_gets_no_second_account(entra, make_user):
    make_user(Role.CLERK, username="caio", is_active=False)
    entra.person["xms_edov"] = True
    assert "Outra conta já se chama caio" in refusal(through_provider())


def test_a_token_with_no_email_keeps_the_address_that_alerts_go_to(entra):
    through_provider()
    del entra.person["email"]
    assert is_in(through_provider())
    assert User.objects.get().email == "caio@mp.example"

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from io import StringIO

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from petitions.accounts import passwords, staff
from petitions.api import tokens
from petitions.lib.errors import Refusal
from petitions.office.models import AuditEntry, Role, Shift, Unit, User
from petitions.records.models import Petition
from petitions.review import claims
from tests.accounts.test_sign_in import NEW_PASSWORD, choose_password, is_in, sign_in


@pytest.fixture
def admin(client_for, administrator):
    return client_for(administrator)


@pytest.fixture
def form(unit):
    return {"name": "Bia Reis", "username": "bia", "email": "bia@mp.example", "is_clerk": "on", "units": [unit.pk]}


def test_an_invitation_works_without_mail(admin, administrator, form, unit):
    page = admin.post("/usuarios/novo/", form)
    assert "Nenhum e-mail foi enviado" in page.text

    choose_password(page.context["link"])

    assert is_in(sign_in("bia", NEW_PASSWORD))
    entry = AuditEntry.objects.get(action="user.created", user=administrator)
    assert entry.details == {"person": "bia", "roles": ["clerk"], "units": [unit.name]}


def test_an_invitation_is_also_mailed_when_mail_is_set_up(admin, form, settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    assert admin.post("/usuarios/novo/", form).context["link"] in mailoutbox[0].body


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"username": "ADMINISTRATOR1"}, "já tem este nome de usuário"),
        ({"username": "administrator1"}, "já tem este nome de usuário"),
        ({"is_clerk": ""}, "pelo menos um papel"),
        ({"units": [10**30]}, "Faça uma escolha válida"),
        ({"units": []}, "pelo menos uma unidade"),
    ],
)
def test_a_mistake_is_named_and_the_form_kept(admin, form, mistake, message):
    page = admin.post("/usuarios/novo/", form | mistake)
    assert message in page.text and "Bia Reis" in page.text
    assert User.objects.count() == 1


def test_a_change_of_roles_and_units_is_audited(admin, clerk, form, other_unit):
    admin.post(f"/usuarios/{clerk.pk}/", form | {"is_prosecutor": "on", "units": [other_unit.pk]})

    details = AuditEntry.objects.get(action="user.changed").details
    assert (details["roles"], details["units"]) == (["clerk", "prosecutor"], [other_unit.name])
    assert User.objects.get(pk=clerk.pk).unit_ids == [other_unit.pk]


def test_deactivating_ends_access_frees_claims_and_keeps_history(admin, prosecutor, client_for, make_petition):
    petition, session = make_petition(by=prosecutor), client_for(prosecutor)
    assert claims.claim(prosecutor, petition)

    admin.post(f"/usuarios/{prosecutor.pk}/desativar/")

    assert not is_in(session)
    assert Petition.objects.get().claimed_by is None
    assert AuditEntry.objects.get(action="petition.registered").user == prosecutor
    admin.post(f"/usuarios/{prosecutor.pk}/reativar/")
    assert is_in(sign_in(prosecutor.username))


@pytest.mark.parametrize("deactivated_by", ["this version", "an earlier version"])
def test_reactivating_revives_no_session_token_or_invitation(admin, administrator, make_user, deactivated_by):
    person, invited = make_user(Role.ADMINISTRATOR), make_user(Role.CLERK)
    session, secret = sign_in(person.username), tokens.issue(person, person, "SAJ", ["suggest"])
    link = passwords.issue_link(administrator, invited.pk)

    for user in (person, invited):
        if deactivated_by == "this version":
            admin.post(f"/usuarios/{user.pk}/desativar/")
        User.objects.filter(pk=user.pk).update(is_active=False)
        admin.post(f"/usuarios/{user.pk}/reativar/")

    assert not is_in(session)
    assert tokens.find(secret) is None
    assert "não funciona mais" in choose_password(link).text
    assert is_in(session := sign_in(person.username))
    admin.post(f"/usuarios/{person.pk}/reativar/")
    assert is_in(session), "a second click changes nothing"


def test_sending_the_link_form_again_cancels_nothing(admin, clerk):
    form = {"password_version": admin.get(f"/usuarios/{clerk.pk}/").context["password_version"]}
    link = admin.post(f"/usuarios/{clerk.pk}/senha/", form).context["link"]

    assert "Nada foi cancelado" in admin.post(f"/usuarios/{clerk.pk}/senha/", form).text
    choose_password(link)
    assert "Nada foi cancelado" in admin.post(f"/usuarios/{clerk.pk}/senha/", form).text

    assert is_in(sign_in(clerk.username, NEW_PASSWORD))


def test_a_locked_account_shows_as_locked_until_it_has_a_new_password(admin, administrator, clerk):
    for _ in range(5):
        assert "Bloqueada" not in admin.get("/usuarios/").text
        sign_in(clerk.username.upper(), "errada")
    assert admin.get("/usuarios/").text.count("Bloqueada") == 1
    assert "Bloqueada" in admin.get(f"/usuarios/{clerk.pk}/").text

    choose_password(passwords.issue_link(administrator, clerk.pk))

    assert "Bloqueada" not in admin.get("/usuarios/").text


@pytest.mark.parametrize("query", ["antonio", "ANTÔNIO", "avila  antonio", "a.avila"])
def test_people_are_found_however_their_name_is_typed(admin, make_user, query):
    person = make_user(Role.CLERK, name="Antônio de Ávila", username="A.Avila")
    assert list(admin.get("/usuarios/", {"q": query}).context["page"]) == [person]


def test_a_deactivated_unit_is_offered_only_to_those_who_have_it(admin, form, make_user, other_unit):
    member = make_user(Role.CLERK, units=[other_unit])
    Unit.objects.filter(pk=other_unit.pk).update(active=False)

    assert other_unit.name not in admin.get("/usuarios/novo/").text
    assert "units" in admin.post("/usuarios/novo/", form | {"units": [other_unit.pk]}).context["form"].errors
    assert other_unit.name in admin.get(f"/usuarios/{member.pk}/").text


def test_the_last_administrator_who_can_sign_in_stays(admin, administrator, form):
    admin.post("/usuarios/novo/", form | {"is_administrator": "on"})  # invited, with no password yet

    assert "sem nenhum administrador" in admin.post(f"/usuarios/{administrator.pk}/desativar/").text
    assert (
        "sem nenhum administrador" in admin.post(f"/usuarios/{administrator.pk}/", form | {"username": "x"}).text
    )
    assert "no seu perfil" in admin.post(f"/usuarios/{administrator.pk}/senha/").text
    assert list(staff.administrators()) == [administrator]


@pytest.mark.django_db(transaction=True)
def test_two_administrators_cannot_remove_each_other(make_user):
    pair = [make_user(Role.ADMINISTRATOR) for _ in range(2)]

    def remove(actor, target):
        with suppress(Refusal):
            staff.set_active(actor, target.pk, False)
        connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(remove, pair, reversed(pair)))
    assert staff.administrators().count() == 1


def test_only_administrators_change_accounts(manager, client_for):
    with pytest.raises(PermissionDenied):
        staff.change(manager, manager.pk, is_prosecutor=True)
    client_for(manager).post("/perfil/", {"phone": "3333-0000", "is_administrator": "on"})
    manager.refresh_from_db()
    assert (manager.phone, manager.roles) == ("3333-0000", [Role.MANAGER])


def test_a_substitute_takes_over_the_units_and_the_duty(prosecutor, make_user, unit, other_unit, client_for):
    substitute, now = make_user(Role.PROSECUTOR, units=[other_unit]), timezone.now()
    Shift.objects.create(user=prosecutor, starts=now, ends=now + timedelta(days=5))

    client_for(prosecutor).post("/perfil/", {"absent_until": timezone.localdate(), "substitute": substitute.pk})

    assert substitute.unit_ids == [unit.pk, other_unit.pk]
    assert Shift.on_duty() == [substitute]
    assert Shift.on_duty(now + timedelta(days=2)) == [prosecutor]


def test_a_system_account_gets_no_password_and_no_calls(admin, form, unit):
    assert admin.post("/usuarios/novo/", form | {"is_system": "on", "is_prosecutor": "on"}).url == "/tokens/"
    system = User.objects.get(username="bia")
    assert "não entra com senha" in admin.post(f"/usuarios/{system.pk}/senha/").text
    assert not User.prosecutors_of(unit.pk)
    assert [each.prosecutors for each in admin.get("/unidades/").context["units"]] == [0]


def test_the_operator_can_let_the_only_administrator_back_in(administrator):
    call_command("password_link", administrator.username, stdout=(out := StringIO()))
    choose_password(out.getvalue().strip())
    assert is_in(sign_in(administrator.username, NEW_PASSWORD))
    with pytest.raises(CommandError, match="ninguem"):
        call_command("password_link", "ninguem")

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from io import StringIO

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from petitions.accounts import staff
from petitions.lib.errors import Refusal
from petitions.office.models import AuditEntry, Role, Shift, User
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
        ({"is_clerk": ""}, "pelo menos um papel"),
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
    assert not User.prosecutors_of(unit.pk).exists()


def test_the_operator_can_let_the_only_administrator_back_in(administrator):
    call_command("password_link", administrator.username, stdout=(out := StringIO()))
    choose_password(out.getvalue().strip())
    assert is_in(sign_in(administrator.username, NEW_PASSWORD))
    with pytest.raises(CommandError, match="ninguem"):
        call_command("password_link", "ninguem")

import base64
import hmac
import re
import time

import pytest
from django.test import Client
from django.urls import reverse

from petitions.accounts import passwords
from petitions.accounts.tasks import mail_password_link
from petitions.office.models import AuditEntry, Role
from tests.conftest import PASSWORD

NEW_PASSWORD = "outra senha bem diferente"


def sign_in(username, password=PASSWORD):
    client = Client()
    client.answer = client.post("/entrar/", {"login": username, "password": password})
    return client


def is_in(client):
    return client.get("/perfil/").status_code == 200


def choose_password(link):
    client = Client()
    page = client.get(link, follow=True)
    return client.post(page.request["PATH_INFO"], {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD})


def code_for(secret):
    """RFC 6238, as a phone computes it."""
    digest = hmac.digest(base64.b32decode(secret), (int(time.time()) // 30).to_bytes(8), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06d}"


@pytest.fixture
def totp(clerk):
    """Turn two-step verification on as the clerk would, and return the key and the recovery codes."""
    client = sign_in(clerk.username)
    page = client.post("/perfil/confirmar/?next=/perfil/duas-etapas/ativar/", {"password": PASSWORD}, follow=True)
    secret = page.context["form"].secret
    page = client.post("/perfil/duas-etapas/ativar/", {"code": code_for(secret)}, follow=True)
    return secret, page.context["unused_codes"]


def test_signing_in_and_out(clerk):
    client = sign_in(f" {clerk.username.upper()} ")
    assert is_in(client)
    assert AuditEntry.objects.filter(user=clerk, action="user.signed_in").exists()
    client.post("/sair/")
    assert not is_in(client)


def test_sign_in_does_not_send_people_to_another_site(client, clerk):
    form = {"login": clerk.username, "password": PASSWORD, "next": "https://outro.example/"}
    assert client.post("/entrar/", form).url == "/"


def test_a_wrong_name_and_a_wrong_password_look_the_same(clerk):
    for client in (sign_in(clerk.username, "errada"), sign_in("ninguem")):
        assert "Usuário ou senha incorretos" in client.answer.text
        assert not is_in(client)
    assert [entry.details for entry in AuditEntry.objects.all()] == [{"person": clerk.username}]


def test_a_deactivated_account_cannot_sign_in(make_user):
    client = sign_in(make_user(Role.CLERK, is_active=False).username)
    assert "foi desativada" in client.get("/entrar/").text
    assert not is_in(client)


def test_failures_lock_the_account_and_not_its_address(clerk, prosecutor):
    for attempt in range(40):
        sign_in(clerk.username if attempt % 2 else clerk.username.upper(), "errada")

    assert "Muitas tentativas" in sign_in(clerk.username).answer.text
    assert is_in(sign_in(prosecutor.username))


def test_a_password_link_works_once_and_lifts_a_lockout(clerk, administrator):
    session = sign_in(clerk.username)
    for _ in range(5):
        sign_in(clerk.username, "errada")
    earlier, link = (passwords.issue_link(administrator, clerk.pk) for _ in range(2))
    assert not is_in(session)

    assert "não funciona mais" in choose_password(earlier).text
    assert choose_password(link).url == "/entrar/"
    assert "não funciona mais" in choose_password(link).text
    assert is_in(sign_in(clerk.username, NEW_PASSWORD))


def test_a_forgotten_password_is_reset_by_mail(client, clerk, settings, mailoutbox, monkeypatch):
    settings.MAIL_IS_SET_UP = True
    monkeypatch.setattr("petitions.web.accounts.sign_in.enqueue", lambda task, pk: mail_password_link(pk))
    names = ["ninguem", *[clerk.email.upper()] * 5]

    pages = [client.post("/senha/", {"login": name}, follow=True) for name in names]

    assert all("um link está a caminho" in page.text for page in pages)
    assert [message.to for message in mailoutbox] == [[clerk.email]] * 3
    clerk.refresh_from_db()
    assert clerk.check_password(PASSWORD), "asking for a link must not cancel anyone's password"
    choose_password(re.search(r"http\S+/senha/\S+", mailoutbox[-1].body)[0])
    assert is_in(sign_in(clerk.username, NEW_PASSWORD))


def test_without_mail_the_page_says_whom_to_ask(client, db):
    assert "Peça um link de senha a um administrador" in client.get("/senha/").text


def test_changing_the_password_ends_other_sessions(clerk):
    here, elsewhere = sign_in(clerk.username), sign_in(clerk.username)
    here.post("/perfil/senha/", {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD})
    assert (is_in(here), is_in(elsewhere)) == (True, False)


def test_with_totp_a_password_is_not_enough_and_a_code_works_once(clerk, totp):
    secret, recovery_codes = totp
    for code in (code_for(secret), recovery_codes[0]):
        first, second = sign_in(clerk.username), sign_in(clerk.username)
        assert not is_in(sign_in(clerk.username))
        first.post("/entrar/codigo/", {"code": code})
        second.post("/entrar/codigo/", {"code": code})
        assert (is_in(first), is_in(second)) == (True, False)


def test_wrong_codes_lock_the_account_too(clerk, totp, admin):
    client = sign_in(clerk.username)
    for _ in range(5):
        client.post("/entrar/codigo/", {"code": "nenhum"})
    assert "Muitas tentativas" in client.post("/entrar/codigo/", {"code": code_for(totp[0])}).text
    assert "Bloqueada" in admin.get("/usuarios/").text
    admin.post(f"/usuarios/{clerk.pk}/duas-etapas/")
    assert "Bloqueada" not in admin.get("/usuarios/").text


def test_removing_totp_ends_the_session_on_the_lost_phone(clerk, totp, admin):
    phone = sign_in(clerk.username)
    phone.post("/entrar/codigo/", {"code": totp[1][0]})
    assert is_in(phone)
    admin.post(f"/usuarios/{clerk.pk}/duas-etapas/")
    assert not is_in(phone)


def test_a_new_password_keeps_totp_until_an_administrator_removes_it(clerk, totp, administrator, client_for):
    choose_password(passwords.issue_link(administrator, clerk.pk))
    assert not is_in(sign_in(clerk.username, NEW_PASSWORD))

    client_for(administrator).post(f"/usuarios/{clerk.pk}/duas-etapas/")

    assert is_in(sign_in(clerk.username, NEW_PASSWORD))
    assert AuditEntry.objects.get(action="user.totp_off").user == administrator


def test_the_libraries_forms_start_at_their_first_field_and_give_one_hint(client, client_for, clerk):
    link = passwords.link_for(clerk)
    sign_in, choose = client.get(reverse("account_login")), client.get(link, follow=True)
    clerk.set_password("uma senha bem comprida")
    clerk.save()
    change = client_for(clerk).get(reverse("account_change_password"))

    for page, first in ((sign_in, "login"), (choose, "new_password1"), (change, "oldpassword")):
        assert re.findall(r'name="(\w+)"[^>]* autofocus', page.text) == [first]
        assert "placeholder=" not in page.text
        assert ("10 caracteres" in page.text, "Repita a senha" in page.text) == (page is not sign_in,) * 2

from io import StringIO

from django.core.management import call_command

from petitions.office.models import Role, User
from tests.conftest import PASSWORD

FORM = {"name": "Ana Lima", "username": "ana", "password1": PASSWORD, "password2": PASSWORD}


def printed_link():
    call_command("first_run_link", stdout=(out := StringIO()))
    return out.getvalue().strip()


def test_the_link_creates_one_person_who_can_do_everything(client, unit, settings):
    link = printed_link()
    assert link.startswith(settings.TRIAGEM_URL)
    assert client.get(link).text.count(" checked") == len(Role)

    client.post(link, FORM | {f"is_{role}": "on" for role in Role})

    user = User.objects.get()
    assert (user.roles, user.unit_ids) == (list(Role), [unit.pk])
    assert client.get("/usuarios/").status_code == 200


def test_the_link_works_once(client, unit):
    link = printed_link()
    client.post(link, FORM)
    client.logout()

    assert client.post(link, FORM | {"username": "outra"}).url == "/entrar/"
    assert User.objects.get().roles == [Role.ADMINISTRATOR]
    assert printed_link() == ""


def test_a_wrong_key_or_a_weak_password_creates_nobody(client, unit):
    assert client.post("/primeiro-acesso/chave-errada-é/", FORM).status_code == 404
    assert "muito curta" in client.post(printed_link(), FORM | {"password1": "x1", "password2": "x1"}).text
    assert not User.objects.exists()

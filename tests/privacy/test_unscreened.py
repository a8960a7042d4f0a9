"""A petition is secret until screening has found nothing in it."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from petitions.api import tokens
from petitions.api.models import Scope
from petitions.intake.amendment import amend
from petitions.lib.errors import Refusal
from petitions.office.models import Role
from petitions.privacy.secrecy import impose_secrecy, lift_secrecy
from petitions.records.models import Petition
from tests.conftest import ACCOUNT, pass_screening


@pytest.fixture
def feed_for(make_user, administrator):
    """Return a function that gives what a system with this role has not been handed yet."""

    def subscribe(role):
        token = tokens.issue(administrator, make_user(role, is_system=True), "SAJ", [Scope.READ])
        client, query = Client(headers={"Authorization": f"Bearer {token}"}), {}

        def read():
            page = client.get(reverse("api:petition-changes"), query).json()
            query["cursor"] = page["cursor"]
            return [(each["secret"], each["screened"]) for each in page["results"]]

        return read

    return subscribe


def test_the_feed_holds_it_back_from_clerks_and_marks_it_for_prosecutors(make_petition, feed_for):
    clerks, prosecutors = feed_for(Role.CLERK), feed_for(Role.PROSECUTOR)
    make_petition(screened=False)
    make_petition(screened=False, secret=True)
    assert (clerks(), prosecutors()) == ([], [(True, False), (True, False)])

    pass_screening()

    assert (clerks(), prosecutors()) == ([(False, True)], [(False, True), (True, True)])


def test_pages_say_that_it_is_not_yet_screened(make_petition, client_for, prosecutor):
    petition, client = make_petition(screened=False), client_for(prosecutor)
    urls = [petition.get_absolute_url(), reverse("petitions"), reverse("review", args=[petition.pk])]

    def flagged():
        return ["até passar pela análise de risco" in client.get(url).text for url in urls]

    assert all(flagged()) and ACCOUNT not in client.get(urls[1]).text
    pass_screening()
    assert not any(flagged())


def test_imported_history_is_exported_as_secret_until_it_is_screened(office, tmp_path, capsys):
    (file := tmp_path / "history.jsonl").write_text(json.dumps({"text": ACCOUNT}))
    call_command("import_petitions", file)

    def exported():
        capsys.readouterr()
        call_command("export_petitions", "--format", "jsonl")
        row = json.loads(capsys.readouterr().out)
        return row["secret"], row["secret_until_screened"]

    assert exported() == (True, True)
    pass_screening()
    assert exported() == (False, False)


def test_only_screening_opens_it_and_a_persons_secrecy_outlasts_that(make_petition, clerk, prosecutor):
    petition = make_petition(screened=False)
    with pytest.raises(Refusal):
        lift_secrecy(prosecutor, petition.pk, "Não há nada.")

    impose_secrecy(clerk, petition.pk)
    pass_screening(petition)

    assert petition.secret


def test_a_corrected_text_is_closed_until_it_is_screened_again(make_petition, make_user, clerk):
    petition, seen = make_petition(), Petition.objects.visible_to(make_user(Role.CLERK))

    amend(clerk, petition.pk, petition.revision, text=f"{ACCOUNT} Há mais a contar.")

    assert not seen.exists()
    pass_screening()
    assert seen.exists()


def test_the_upgrade_closes_what_the_first_release_left_open(make_petition):
    screened, waiting = make_petition(), make_petition(screened=False)
    waiting.change(secret=False, secret_reason="")

    import_module("petitions.records.migrations.0005_covered_and_unscreened").hold_unscreened(apps, None)

    assert dict(Petition.objects.values_list("pk", "secret")) == {screened.pk: False, waiting.pk: True}

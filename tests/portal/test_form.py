from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone

from petitions.answers import acknowledgement, codes
from petitions.answers.models import AnswerSettings, Correspondence
from petitions.office.models import Municipality, Office, Role, Unit
from petitions.portal import submission
from petitions.portal.models import Portal
from petitions.records.models import Attachment, Channel, Petition
from petitions.records.validators import MAX_CHARACTERS
from petitions.routing.models import Rule
from petitions.storage.models import FileChunk
from petitions.web.portal import uploads
from tests.portal.form import ACCOUNT, ADDRESS, PERSON, filled, hidden, note, send, shown


def test_it_is_off_until_switched_on_and_gives_back_what_was_typed(office):
    assert Client().get(ADDRESS).status_code == 404
    response = send(filled())
    assert (response.status_code, Petition.objects.count()) == (404, 0)
    assert ACCOUNT in response.text


def test_each_visitor_gets_a_ticket_of_their_own_and_the_office_as_it_is_now(portal):
    first = Client().get(ADDRESS)
    Office.objects.update(name="MP de Xerimbabo")
    renamed = Client().get(ADDRESS)
    Municipality.objects.create(name="Contenda", comarca="Lapa")
    pages = [first, renamed, Client().get(ADDRESS), Client().get(ADDRESS)]
    assert len({hidden(page)["ticket"] for page in pages}) == 4
    assert "MP de Xerimbabo" in renamed.text
    assert "Contenda" in pages[2].text


def test_a_report_becomes_a_petition_that_its_code_opens(portal, unit):
    response = send(filled(identity="withheld", phone="(41) 99876-5432", files=[note()], **PERSON))

    petition = codes.petition_for(shown(response, "protocol"), shown(response, "code"))
    assert (petition.text, petition.channel, petition.unit) == (ACCOUNT, Channel.WEB, unit)
    assert (petition.identity, petition.name) == ("withheld", PERSON["name"])
    assert petition.contact == "zt@exemplo.test, (41) 99876-5432"
    assert Correspondence.objects.get().address == PERSON["email"]
    assert petition.secret_until_screened
    assert petition.attachments.get().file.read() == b"Cheguei cedo ao posto."
    assert not any(trace in response.text for trace in ("remédio", "Zuleica", "bilhete", unit.name))


def test_with_answers_off_the_receipt_has_only_the_protocol(portal):
    AnswerSettings.objects.update(enabled=False)
    response = send(filled())
    assert (shown(response, "protocol"), shown(response, "code")) == (Petition.objects.get().protocol, None)
    assert "acompanhar" not in response.text + Client().get(ADDRESS).text


def test_a_listed_phrase_alerts_at_once_and_the_receipt_does_not_say_so(portal, prosecutor):
    calm, threat = send(filled()), send(filled(text="Meu ex-marido me ameaçou de morte hoje."))
    assert prosecutor.alerts.get().petition.protocol == shown(threat, "protocol")
    assert len(calm.text) == len(threat.text)


@pytest.mark.parametrize(("answer", "safe", "unsafe"), [("yes", True, False), ("no", False, True)])
def test_the_answer_on_safety_is_kept(portal, answer, safe, unsafe):
    send(filled(identity="identified", **PERSON | {"safe": answer}))
    assert (Correspondence.objects.get().safe_to_write, Petition.objects.get().unsafe_to_contact) == (safe, unsafe)


def test_an_anonymous_report_leaves_no_trace_in_any_table(portal, settings):
    settings.TRIAGEM_PROXY_HEADER = "X-Real-IP"
    headers = {"X-Real-IP": "203.0.113.77", "User-Agent": "Xerimbabo/1.0"}
    fields = filled(files=[note("rg-zuleica.txt")], phone="not a phone", **PERSON)

    response = send(fields, headers=headers, REMOTE_ADDR="198.51.100.9")

    assert Attachment.objects.get(petition__isnull=False).filename == "arquivo-1.txt"
    stored = str([list(model._base_manager.values()) for model in apps.get_models()]).lower()
    traces = ["zuleica", "529.982", "zt@", "203.0.113", "198.51.100", "xerimbabo", str(fields["ticket"])]
    assert [trace for trace in traces if trace in stored] == []
    assert not Correspondence.objects.get().safe_to_write
    assert (response["Cache-Control"], list(response.cookies)) == ("no-store", [])


@pytest.mark.once
@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"identity": ""}, "Escolha se quer se identificar"),
        ({"name": " "}, "Escreva o seu nome"),
        ({"safe": ""}, "Diga se é seguro"),
        ({"cpf": "529.982.247-20"}, "CPF"),
        ({"phone": "liga pra mim"}, "Escreva o telefone"),
        ({"text": ACCOUNT + "a" * MAX_CHARACTERS}, "100.000"),
        ({"files": [("virus.exe", b"MZ")]}, "virus.exe: "),
        ({"files": [("vazio.txt", b"")]}, "vazio.txt: "),
        ({"files": [(f"{n}.txt", b"a") for n in range(11)]}, "Você pode enviar até 10 arquivos"),
    ],
)
def test_a_mistake_is_explained_and_nothing_typed_is_lost(portal, mistake, message):
    fields = filled(identity="identified", municipality="Lapa", **PERSON) | mistake
    fields["files"] = [note(*each) for each in mistake.get("files", [])]

    response = send(fields)

    assert response.status_code == 422
    assert message in str(response.context["form"].errors)
    assert all(typed in response.text for typed in (ACCOUNT, "Lapa", PERSON["email"], str(fields["ticket"])))
    assert ("Escolha os arquivos de novo" in response.text) == ("files" in mistake)
    assert (Petition.objects.count(), Attachment.objects.count()) == (0, 0)


def test_files_past_the_limit_are_not_read_and_the_text_is_kept(portal, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_BYTES", 1000)
    response = send(filled(files=[note(content=b"a" * 4 * 2**20)]))
    assert response.context["form"].errors == {"files": [str(uploads.TOO_LARGE)]}
    assert ACCOUNT in response.text
    assert response.wsgi_request.FILES["files"].name == "files"  # what stands for them


def test_a_text_past_all_limits_is_refused_on_a_public_page(portal):
    response = send(filled(text="a" * 3 * 2**20))
    assert response.status_code == 413
    assert "tel:190" in response.text


def test_a_failure_to_save_keeps_the_text_and_no_file_and_a_retry_works(portal, monkeypatch):
    def fail(*arguments, **options):
        raise OperationalError

    fields = filled()
    with monkeypatch.context() as broken:
        broken.setattr(submission, "open_correspondence", fail)
        response = send(fields | {"files": [note()]})

    assert response.status_code == 503
    assert ACCOUNT in response.text
    assert (Petition.objects.count(), Attachment.objects.count(), FileChunk.objects.count()) == (0, 0, 0)
    assert shown(send(fields | hidden(response)), "code")


def test_sending_twice_gives_one_petition_and_the_same_receipt(portal):
    fields = filled()
    first, second = (send(fields | {"files": [note()]}) for _ in range(2))
    assert first.text == second.text
    assert (Petition.objects.count(), Attachment.objects.count()) == (1, 1)


@pytest.mark.django_db(transaction=True)
def test_sending_twice_at_the_same_moment_too(portal):
    def send_(fields):
        try:
            return send(fields | {"files": [note()]}).text
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(send_, [filled()] * 4))) == 1
    assert (Petition.objects.count(), Attachment.objects.count(), FileChunk.objects.count()) == (1, 1, 1)


@pytest.mark.parametrize("change", [{"text": f"{ACCOUNT} E hoje piorou."}, {"ticket": ""}, {"files": "other"}])
def test_an_edited_form_or_another_persons_is_another_petition(portal, change):
    fields = filled(ticket="") if "ticket" in change else filled()
    first = send(fields | {"files": [note()]})
    second = send(fields | change | {"files": [note(content=b"outro") if "files" in change else note()]})
    assert shown(first, "code") != shown(second, "code")
    assert Petition.objects.count() == 2


def test_the_code_is_not_shown_again_later_or_once_replaced(portal, prosecutor, time_machine):
    late, replaced = filled(), filled()
    send(late)
    time_machine.move_to(timezone.now() + submission.CODE_SHOWN_FOR + timedelta(seconds=1))
    send(replaced)
    acknowledgement.issue_code(prosecutor, Petition.objects.latest("pk").pk)

    assert [shown(send(fields), "code") for fields in (late, replaced)] == [None, None]
    assert Petition.objects.count() == 2


def test_a_report_goes_to_the_general_unit_of_its_comarca(portal, unit, other_unit, make_user, prosecutor):
    def lands_in(place):
        send(filled(municipality=place))
        return Petition.objects.latest("pk").unit

    outside = Unit.objects.create(name="Defensoria", outside=True)
    make_user(Role.PROSECUTOR, units=[other_unit])
    for comarca, area, target in [
        ("Lapa", None, other_unit),
        ("Irati", "HEA", other_unit),
        ("Castro", None, outside),
        ("Palmas", None, Unit.objects.create(name="Sem promotor")),
    ]:
        Municipality.objects.create(name=comarca, comarca=comarca)
        Rule.objects.create(comarca=comarca, area_id=area, unit=target)
    Municipality.objects.create(name="Contenda", comarca="Lapa")

    assert lands_in("contenda") == other_unit
    assert {lands_in(place) for place in ("Irati", "Castro", "Palmas", "Lisboa", "")} == {unit}
    Portal.objects.update(by_place=False)
    assert lands_in("Lapa") == unit
    prosecutor.absent_until = timezone.localdate()
    prosecutor.save()
    assert lands_in("Irati") == other_unit

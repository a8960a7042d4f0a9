import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from petitions.answers import codes, details, notices, replies
from petitions.answers.models import Status, Template
from petitions.lib.errors import Refusal
from petitions.office.models import Office, Role
from petitions.records.models import Attachment, Identity
from tests.answers.conftest import ADDRESS
from tests.portal.form import hidden

CODE = r"\b[A-Z2-9]{4}-[A-Z2-9]{4}-[A-Z2-9]{4}\b"


def test_an_office_that_does_not_answer_sees_none_of_it(make_petition, clerk, prosecutor, client_for, client):
    petition = make_petition(contact=ADDRESS)
    pages = [(clerk, "registered"), (prosecutor, "petition"), (prosecutor, "review")]
    for user, name in pages:
        page = client_for(user).get(reverse(name, args=[petition.pk])).text
        assert not re.search(r'/respostas/|/perguntar/|secreto|name="reason" value', page)
    assert client.get(reverse("citizen_status")).status_code == 404
    assert client_for(clerk).post(reverse("new_code", args=[petition.pk])).status_code == 409


def test_the_receipt_shows_the_code_only_to_whoever_has_just_registered(
    answering, make_petition, clerk, prosecutor, client_for, later
):
    petition = make_petition()
    receipt = reverse("registered", args=[petition.pk])
    (code,) = re.findall(CODE, client_for(clerk).get(receipt).text)
    assert codes.petition_for(petition.protocol, code) == petition
    assert code not in client_for(prosecutor).get(receipt).text
    later(hours=1)
    assert code not in client_for(clerk).get(receipt).text


def test_staff_and_the_citizen_can_replace_the_code(petition, clerk, client_for, visit, make_user, other_unit):
    url = reverse("new_code", args=[petition.pk])
    assert client_for(make_user(Role.CLERK, units=[other_unit])).post(url).status_code == 404
    (second,) = re.findall(CODE, client_for(clerk).post(url).text)
    assert "errado" in visit(petition).text
    (third,) = set(re.findall(CODE, visit(petition, code=second, act="new-code").text))
    assert codes.petition_for(petition.protocol, second) is None
    assert codes.petition_for(petition.protocol.replace("-", " "), third.replace("-", "").lower()) == petition


def test_a_code_opens_only_its_own_petition(petition, filed, visit):
    other = filed()
    wrong = visit(petition, code=other.code).context["form"].errors
    assert wrong == visit(petition, protocol="2020-999999").context["form"].errors != {}
    visit(petition, act="add", part=other.pk, text="Mais uma coisa.")
    assert not other.additions.exists()


def test_guessing_is_slowed_and_locks_nobody_else_out(petition, filed, visit, client, later):
    for _guess in range(5):
        visit(petition, code="AAAA")
    assert "Aguarde" in visit(petition).text
    assert "em análise" in visit(filed()).text
    proof = {"protocol": petition, "code": petition.code}
    assert "em análise" in client.post(reverse("citizen_status"), proof, REMOTE_ADDR="192.0.2.7").text
    later(minutes=1)
    assert "em análise" in visit(petition).text


def test_the_right_code_gets_in_after_one_wait_however_others_at_its_address_guess(petition, visit, later):
    def guess(times):
        for number in range(times):
            visit(petition, protocol=f"2020-{number}", code="AAAA")

    guess(62)
    turn = hidden(visit(petition))["turn"]
    assert "Aguarde" in visit(petition, turn=turn).text
    later(seconds=15)
    guess(5)
    assert "Aguarde" in visit(petition, code="BBBB", turn=turn).text  # a turn is for one code

    page = visit(petition, turn=turn)

    assert "em análise" in page.text
    visit(petition, **hidden(page), text="Mais uma coisa.")
    assert petition.additions.get().text == "Mais uma coisa."


@pytest.mark.parametrize("act", ["add", "appeal"])
def test_files_that_an_anonymous_citizen_sends_later_lose_their_names(filed, close, later, visit, act):
    petition = filed(identity=Identity.ANONYMOUS)
    if act == "appeal":
        close(petition)
        later(days=1)
        visit(petition)
    visit(petition, act=act, part=petition.pk, text="Segue.", files=SimpleUploadedFile("rg-zuleica.txt", b"Oi"))
    assert petition.attachments.get().filename == "arquivo-1.txt"


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({}, True),
        ({"secret": True}, False),
        ({"secret": True, "safe_to_write": True}, True),
        ({"screened": False}, False),
        ({"unsafe_to_contact": True, "safe_to_write": True}, False),
    ],
)
def test_when_the_unit_is_named(filed, rule, decide, later, visit, client_for, prosecutor, fields, named):
    unit = rule("Promotoria da Mulher", area="HEA")
    petition = filed(name="Zuleica Braga", contact="", **fields)
    decide(petition)
    later()
    response = visit(petition)
    paper = client_for(prosecutor).get(reverse("notice", args=[petition.pk, notices.current(petition).pk]))
    assert (unit.name in response.text) == (unit.name in paper.context["text"].body) == named
    assert not re.search("Zuleica|remédio|Saúde", response.text)
    assert not response.cookies and "no-store" in response["Cache-Control"]


def test_an_anonymous_citizen_gets_the_notice_on_the_page(filed, close, later, visit):
    petition = filed(identity=Identity.ANONYMOUS)
    close(petition)
    later(days=20)
    assert "Quero recorrer" in visit(petition).text
    assert notices.current(petition).status == Status.SEEN


def test_the_citizen_adds_files(petition, visit):
    refused = visit(petition, act="add", part=petition.pk, text="Segue.", files=SimpleUploadedFile("a.exe", b"MZ"))
    assert "Segue." in refused.text and not petition.additions.exists()
    visit(petition, act="add", part=petition.pk, files=SimpleUploadedFile("receita.txt", b"losartana 50 mg"))
    assert Attachment.objects.get().petition == petition


def test_additions_have_a_daily_limit(petition, monkeypatch, later):
    monkeypatch.setattr(replies, "DAILY_LIMIT", 1)
    replies.receive(petition, "Um.")
    with pytest.raises(Refusal):
        replies.receive(petition, "Dois.")
    later(days=1)
    replies.receive(petition, "Dois.")


def test_the_petitions_page_never_shows_a_withheld_address(filed, close, later, client_for, prosecutor):
    petition = filed(identity=Identity.WITHHELD, name="Zuleica Braga")
    close(petition)
    later()
    page = client_for(prosecutor).get(petition.get_absolute_url()).text
    assert "Enviado por e-mail" in page and ADDRESS not in page and petition.code not in page


def test_no_mail_is_promised_where_there_is_no_address(filed, prosecutor, client_for):
    for contact, is_promised in ((ADDRESS, True), ("", False)):
        petition = filed(contact=contact, acknowledge=False)
        details.ask(prosecutor, petition.pk, "Em que rua?", timezone.localdate() + timedelta(days=5))
        page = client_for(prosecutor).get(petition.get_absolute_url()).text
        assert ("Será enviado por e-mail" in page) == is_promised


def test_an_edited_template_is_only_text(petition, close, later, administrator, client_for):
    admin, url = client_for(administrator), reverse("answer_template", args=["closing"])
    for subject, body in [
        ("Aviso", "{motivo}"),
        ("{motivo}", "{motivo} {prazo}"),
        ("A", "{motivo}{prazo}{codigo}"),
    ]:
        assert admin.post(url, {"subject": subject, "body": body}).context["form"].errors
    text = "{{ petition.text }} {protocolo.__class__} <b>%s</b> {orgao}"
    assert admin.post(url, {"subject": "Aviso\nBcc: x@x.example", "body": "{motivo} {prazo} " + text}).url
    assert "&lt;b&gt;" in admin.get(url).text
    Office.objects.update(name="MP {link}")
    close(petition)
    (message,) = later()
    assert message.body.endswith(text.replace("{orgao}", "MP {link}"))
    assert message.message()["Bcc"] is None
    admin.post(reverse("answer_template_reset", args=["closing"]))
    assert not Template.objects.exists()

"""What is mailed, and to whom."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile

from petitions.answers import acknowledgement, addresses, codes, following, notices, replies, sending
from petitions.answers.models import Correspondence, Kind, Message
from petitions.intake import amendment, attachments, registration
from petitions.office.actors import CITIZEN, OPERATOR
from petitions.privacy import data_requests, erasure, secrecy
from petitions.privacy.preview import Preview
from petitions.records.models import Channel, Identity, Petition
from tests.answers.conftest import ADDRESS, link_in
from tests.conftest import ACCOUNT, pass_screening

OTHER = "outra@correio.example"


@pytest.fixture
def correct(clerk):
    def change(petition, **fields):
        petition.refresh_from_db()
        amendment.amend(clerk, petition.pk, petition.revision, **fields)

    return change


def test_nothing_happens_while_answers_are_off(switch, make_petition, close, later):
    petition = make_petition(contact=ADDRESS)
    assert acknowledgement.open_correspondence(petition) == ""
    close(petition)
    assert later() == []
    switch(True)
    assert later() == []
    assert not Message.objects.exists()


def test_switching_off_stops_what_was_about_to_go(filed, switch, later):
    filed()
    switch(False)
    switch(True)
    assert later() == []


def test_the_acknowledgement_has_the_code_and_nothing_of_the_petition(filed, later):
    petition = filed(name="Zuleica Braga", contact=f"(41) 99999-0000 / {ADDRESS.upper()}")
    assert acknowledgement.open_correspondence(petition) == petition.code
    (message,) = later()
    assert message.to == [ADDRESS]
    assert petition.protocol in message.body and petition.code in message.body
    assert "remédio" not in message.body and "Zuleica" not in message.body
    assert message.extra_headers["Auto-Submitted"] == "auto-generated"
    assert later(days=2) == []


def test_nothing_goes_before_screening(filed, later):
    petition = filed(screened=False, safe_to_write=True)
    assert later() == []
    pass_screening(petition)
    assert len(later()) == 1


@pytest.mark.parametrize(
    ("fields", "count"),
    [
        ({"secret": True}, 0),
        ({"secret": True, "confirmed": False}, 0),
        ({"secret": True, "safe_to_write": True}, 2),
        ({"unsafe_to_contact": True, "safe_to_write": True}, 0),
        ({"identity": Identity.ANONYMOUS}, 0),
        ({"identity": Identity.WITHHELD}, 2),
        ({"contact": "nao-responda@loja.example"}, 0),
        ({"contact": "respostas+1@mp.example"}, 0),
    ],
)
def test_who_is_written_to(filed, switch, close, later, fields, count):
    switch(True, reply_to="Respostas@mp.example")
    close(filed(**fields))
    assert len(later()) == count


def test_secrecy_or_danger_recorded_after_queueing_stops_the_message(filed, later, prosecutor, correct):
    secret, unsafe = filed(), filed()
    secrecy.impose_secrecy(prosecutor, secret.pk)
    correct(unsafe, unsafe_to_contact=True)
    assert later() == []
    acknowledgement.record_contact(prosecutor, secret.pk, safe_to_write=True, confirmed=False)
    (message,) = later()
    assert secret.protocol in message.body


def test_an_unconfirmed_address_gets_one_neutral_message_a_day(filed, close, later, monkeypatch):
    monkeypatch.setattr(sending, "POSTPONED_UP_TO", timedelta(hours=36))
    first = filed(confirmed=False)
    others = [filed(confirmed=False, contact=f"zu.leica+{n}@correio.example") for n in range(2)]
    close(first)
    (message,) = later()
    assert not any(each.code in message.body for each in [first, *others])
    assert "encerrado" not in message.body
    assert later(hours=23) == []
    assert [len(later(hours=24, minutes=1)) for _day in range(2)] == [1, 0]


def test_a_robot_that_starts_petitions_is_not_answered_for_ever(filed, later, monkeypatch):
    monkeypatch.setitem(sending.DAILY_LIMITS, Kind.ACKNOWLEDGEMENT, 2)
    for _each in range(3):
        filed()
    assert len(later()) == 2


def test_whoever_got_the_code_on_registering_confirms_with_it(filed, close, later, client):
    petition = filed(confirmed=False)
    close(petition)
    link = link_in(*later())
    client.get(link)
    assert "errado" in client.post(link, {"code": "AAAA-AAAA-AAAA"}).text
    assert later() == []
    assert "confirmado" in client.post(link, {"code": petition.code.lower()}).text
    greeting, notice = later()
    assert petition.code in greeting.body and "encerrado" in notice.body


def test_whoever_wrote_by_e_mail_confirms_by_the_link_or_by_replying(filed, later, client):
    by_link = filed(confirmed=False, channel=Channel.EMAIL)
    client.post(link_in(*later()))
    assert by_link.code in later()[0].body

    by_reply = filed(confirmed=False, channel=Channel.EMAIL, contact=OTHER)
    quoted = [later()[0].extra_headers["Message-ID"]]
    assert replies.petition_replied_to(ADDRESS, quoted) is None
    assert replies.petition_replied_to(OTHER, [f"<{'0' * 32}@localhost>"]) is None
    assert replies.petition_replied_to(OTHER.title(), quoted) == by_reply
    replies.receive(by_reply, "Sim, fui eu.", by_mail=True)
    pass_screening(by_reply)
    assert by_reply.code in later()[0].body


def test_a_corrected_address_starts_afresh(filed, later, correct, close, client):
    petition = filed(confirmed=False, safe_to_write=True, channel=Channel.PHONE)
    (neutral,) = later()
    client.post(link_in(neutral))  # a stranger, at the mistyped address
    assert petition.code in later()[0].body
    correct(petition, contact=OTHER)
    close(petition)
    (message,) = later()
    assert message.to == [OTHER] and "/confirmar/" in message.body
    assert not Correspondence.objects.get().safe_to_write
    assert codes.petition_for(petition.protocol, petition.code) is None
    assert client.post(link_in(neutral)).status_code == 409
    assert replies.petition_replied_to(ADDRESS, [neutral.extra_headers["Message-ID"]]) is None


def test_the_api_and_the_counter_are_acknowledged_and_an_import_is_not(
    answering, make_petition, unit, close, later
):
    make_petition(contact=ADDRESS)
    imported = Petition(text=ACCOUNT, channel=Channel.EMAIL, contact=OTHER, unit=unit, batch=1)
    registration.store(OPERATOR, [registration.Registrar().complete(imported)])
    pass_screening(imported)
    close(imported)
    assert [message.to for message in later()] == [[ADDRESS]]
    assert notices.current(imported).is_outstanding


def test_a_restored_office_sends_nothing_until_staff_say_so(petition, filed, close, later, clerk):
    filed()
    close(petition)
    following.hold_after_restore()
    assert later() == []
    (notice,) = notices.to_deliver(clerk)
    notices.send_again(clerk, petition.pk, notice.pk)
    assert len(later()) == 1


def test_a_redaction_ends_the_correspondence(filed, close, later, administrator, prosecutor):
    petition = filed(name="Zuleica Braga")
    later()
    replies.receive(petition, "", [attachments.store(CITIZEN, ContentFile(b"laudo", "laudo.txt"))])
    close(petition)
    record = data_requests.file(administrator, "Zuleica Braga", "", "Ofício 12").records.get()
    erasure.redact(prosecutor, record.pk, "Pedido do titular", Preview(record).checksum)
    assert later() == []
    assert not Message.objects.exists() and not Correspondence.objects.exists()
    assert codes.petition_for(petition.protocol, petition.code) is None


@pytest.mark.parametrize(
    ("contact", "address"),
    [
        ("Ana <Ana.B+mp@x.com.br>", "ana.b+mp@x.com.br"),
        ("41 9999-0000; e-mail:ana@x.example.", "ana@x.example"),
        ("joão@x.example", ""),  # "o@x.example" would be someone else
        ("••a@x.example", ""),
        ("ana@x", ""),
    ],
)
def test_finding_the_address(contact, address):
    assert addresses.find_in(contact) == address

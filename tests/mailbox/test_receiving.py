"""What each kind of message becomes."""

from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from django.utils import timezone

from petitions.answers import codes, replies
from petitions.answers.models import Correspondence, Message, Status
from petitions.mailbox import receiving
from petitions.mailbox.models import Fingerprint, TrayMessage
from petitions.mailbox.parsed import parse
from petitions.office.models import Role, Unit
from petitions.privacy import data_requests, erasure
from petitions.privacy.preview import Preview
from petitions.records import search
from petitions.records.models import Addition, Attachment, Channel, Identity, Petition
from petitions.routing import restriction
from petitions.screening import alerts
from tests.emails import ADDRESS, BODY, SUBJECT, write
from tests.screening.test_urgency import LAY_THREAT, THREAT

PDF = b"%PDF-1.4 receita"
REPORT = """From: Mail Delivery System <MAILER-DAEMON@mp.example>
Subject: Undelivered Mail Returned to Sender
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b

The message could not be delivered.
--b
Content-Type: message/delivery-status

Action: {action}
--b
Content-Type: text/rfc822-headers

Message-ID: {message_id}
--b--
"""


def id_of(sent):
    return sent.extra_headers["Message-ID"]


def reply_to(sent, text, **headers):
    quoted = "\n".join(f"> {line}" for line in sent.body.splitlines())
    return write(
        f"{text}\n\nEm 08/01/2027 10:00, Triagem escreveu:\n{quoted}", **{"In_Reply_To": id_of(sent)} | headers
    )


@pytest.fixture
def sent(arrive, answered):
    """The one message that a citizen gets for writing to the mailbox."""
    arrive(write())
    (message,) = answered()
    return message


def test_a_message_becomes_a_petition_with_its_sender_files_and_original(arrive, unit):
    original = write(files=[("receita médica.pdf", PDF)])
    arrive(original)

    petition = Petition.objects.get()
    assert (petition.text, petition.channel, petition.unit) == (f"{SUBJECT}\n\n{BODY}", Channel.EMAIL, unit)
    assert (petition.name, petition.contact, petition.screened) == ("Zuleica Conceição", ADDRESS, False)
    files = {each.filename: each.file.read() for each in petition.attachments.all()}
    assert files == {"receita médica.pdf": PDF, "mensagem-original.eml": original}
    assert [each.filename for each in petition.attachments.unread()] == ["receita médica.pdf"]


@pytest.mark.parametrize(
    ("sender", "name"),
    [
        (b"=?iso-8859-1?Q?Jo=E3o_Pra=E7a?= <joao@x.example>", "João Praça"),
        ("João Praça <joao@x.example>".encode(), "João Praça"),
        ("João da Conceição <joao@x.example>".encode("cp1252"), "João da Conceição"),
        (b"Silva, Joao <joao@x.example>", "Silva, Joao"),
        (b'"joao@x.example" <joao@x.example>', ""),
        (b"=?utf-8?Q?Joao=00=0AX?=\r\n <joao@x.example>", "Joao  X"),
        (b"joao@x.example", ""),
    ],
)
def test_the_sender_is_read_however_it_is_written(arrive, sender, name):
    arrive(b"From: " + sender + b"\r\nDate: nunca\r\n\r\nFalta remedio no posto.")
    assert Petition.objects.values_list("name", "contact").get() == (name, "joao@x.example")


def test_a_message_is_taken_once_even_if_a_server_encodes_it_anew(arrive):
    original = write(files=[("receita.pdf", PDF)], Message_ID="<1@x.example>")
    moved = b"Received: by outro.example\r\n" + original.replace(b"===============", b"novo")
    for each in (original, original, moved, write("Outro assunto.", Message_ID="<1@x.example>")):
        arrive(each)
    assert Petition.objects.count() == 2


def test_of_two_workers_with_one_message_only_one_stores_it(arrive, monkeypatch):
    original, store = write(files=[("receita.pdf", PDF)]), receiving._store_files

    def overtaken(*arguments):
        monkeypatch.setattr(receiving, "_store_files", store)
        arrive(original)
        return store(*arguments)

    monkeypatch.setattr(receiving, "_store_files", overtaken)
    arrive(original)
    assert (Petition.objects.count(), Attachment.objects.count()) == (1, 2)


def test_an_erased_message_does_not_come_back(arrive, answered, decide, administrator, prosecutor):
    arrive(original := write())
    decide(petition := Petition.objects.get())
    record = data_requests.file(administrator, "Zuleica Conceição", "", "Ofício 12.").records.get()
    erasure.redact(prosecutor, record.pk, "Conferido.", Preview(record).checksum)
    arrive(original)
    assert Petition.objects.get() == petition
    assert not Attachment.objects.exists()


def test_whoever_asks_for_secrecy_is_withheld(arrive):
    arrive(write(f"{BODY} Peço sigilo.\n\nZuleica Conceição"))
    petition = Petition.objects.get()
    assert petition.identity == Identity.WITHHELD
    assert "Zuleica" not in petition.readable_text
    assert not search.search(Petition.objects.all(), "Zuleica").exists()


def test_files_alone_are_a_petition(arrive):
    arrive(write("", Subject=None, files=[("foto.pdf", PDF)]))
    assert "anexos" in Petition.objects.get().text


def test_what_cannot_be_attached_is_noted_and_holds_nothing_up(arrive, prosecutor):
    files = [(f"{n}.pdf", PDF + bytes(n)) for n in range(25)]
    arrive(write(THREAT, files=[("boleto.exe", b"MZ"), ("../../vazio.pdf", b""), *files]))
    petition = Petition.objects.get()
    assert alerts.unanswered(prosecutor).exists()
    names = set(petition.attachments.values_list("filename", flat=True))
    assert names == {"mensagem-original.eml", *(f"{n}.pdf" for n in range(6, 25))}
    assert all(word in petition.notes.get().text for word in (".exe", "19", "vazio"))


def test_the_end_of_a_text_too_long_for_an_account_is_attached_to_be_read(arrive, monkeypatch):
    monkeypatch.setattr("petitions.mailbox.parsing.MAX_CHARACTERS", 2000)
    arrive(write(f"{BODY}\n" * 50 + THREAT))
    assert len(Petition.objects.get().text) <= 2000
    assert THREAT in Attachment.objects.unread().get().file.read().decode()


def test_messages_go_to_another_unit_once_theirs_is_closed(arrive, mailbox, other_unit):
    Unit.objects.filter(pk=mailbox.unit_id).update(active=False)
    mailbox.unit.refresh_from_db()
    arrive(write())
    assert Petition.objects.get().unit == other_unit


def test_a_reply_joins_its_petition_without_our_words_or_the_code(arrive, answered, sent, prosecutor, no_child):
    arrive(reply_to(sent, "Confirmo."))
    (acknowledgement,) = answered()
    code = acknowledgement.body.split("secreto: ")[1][:14]
    arrive(
        reply_to(acknowledgement, f"Meu código é {code}. Ele escreveu:\n> {LAY_THREAT}", files=[("a.pdf", PDF)])
    )
    answered()

    reply = Petition.objects.get().additions.last()
    assert LAY_THREAT in reply.text
    assert code not in reply.text
    assert "190" not in reply.text
    assert reply.attachments.count() == 2
    assert alerts.unanswered(prosecutor).exists()


@pytest.mark.parametrize(
    "change",
    [{"From": "outro@correio.example"}, {"In_Reply_To": f"<{'0' * 32}@localhost>"}, {"In_Reply_To": None}],
)
def test_without_proof_a_reply_is_a_petition_of_its_own(arrive, sent, change):
    arrive(reply_to(sent, "Quero retirar a queixa.", Subject=f"Re: Protocolo {Petition.objects.get()}", **change))
    assert (Petition.objects.count(), Addition.objects.count()) == (2, 0)


@pytest.mark.parametrize("encoding", ["quoted-printable", "base64"])
def test_the_stored_original_loses_the_secret_code(arrive, sent, no_child, encoding):
    code = codes.formatted(Correspondence.objects.get().code)
    reply = message_from_bytes(write(In_Reply_To=id_of(sent)), policy=policy.default)
    reply.set_content(f"{'é' * 11} {code}", cte=encoding)  # a soft line break falls inside it
    reply.add_alternative(f"<p>{'é' * 11} {code}</p>", "html", cte=encoding)
    arrive(reply.as_bytes())
    stored = message_from_bytes(Addition.objects.get().attachments.get().file.read(), policy=policy.default)
    assert [part.get_content().count("é XXXX-XXXX-XXXX") for part in stored.iter_parts()] == [1, 1]


@pytest.mark.parametrize(
    ("text", "marks", "limit"),
    [
        ("Mais um detalhe.", {}, 0),
        ("Mais um detalhe.", {"Auto_Submitted": "auto-generated"}, 20),
        (THREAT, {"Auto_Submitted": "auto-replied"}, 20),
    ],
)
def test_a_proven_reply_joins_its_petition_and_never_the_tray(arrive, sent, monkeypatch, text, marks, limit):
    monkeypatch.setattr(replies, "DAILY_LIMIT", limit)
    arrive(reply_to(sent, text, **marks))
    assert text in Petition.objects.get().additions.get().text
    assert not TrayMessage.objects.exists()
    assert not Correspondence.objects.get().confirmed


def test_a_reply_without_proof_is_guarded_like_the_petition_that_it_quotes(arrive, sent, prosecutor, make_user):
    first, other = Petition.objects.get(), make_user(Role.PROSECUTOR)
    first.change(identity=Identity.WITHHELD)
    restriction.mark(other, first.pk, prosecutor)
    arrive(reply_to(sent, "Sou eu, do outro endereço.", From="Zuleica <z@outro.example>", X_Spam_Flag="YES"))
    second = Petition.objects.latest("pk")
    assert (second != first, second.identity, second.secret_until_screened) == (True, Identity.WITHHELD, False)
    assert not Petition.objects.visible_to(prosecutor).exists()
    assert not TrayMessage.objects.exists()


def test_an_automatic_reply_to_no_message_of_ours_is_set_aside_for_prosecutors(arrive):
    arrive(write("Estou de férias.", Auto_Submitted="auto-replied"))
    assert TrayMessage.objects.exclude(set_aside=None).get().secret


@pytest.mark.parametrize(
    "marks",
    [
        {"Auto_Submitted": "auto-replied"},
        {"Auto_Submitted": "auto-generated", "Subject": "Resposta automática: Confirme"},
        {"Subject": "Automatic reply: Confirme"},
        {"X_Autoreply": "yes"},
        {"Precedence": "auto_reply"},
        {"Return_Path": "<>"},
        {"Auto_Submitted": "auto-replied", "In_Reply_To": None},
        {"Auto_Submitted": "auto-generated", "From": "chamados@correio.example"},
    ],
)
def test_an_automatic_reply_starts_nothing_and_confirms_no_address(arrive, answered, sent, marks):
    arrive(reply_to(sent, "Estou de férias.", **marks))
    assert answered() == []
    assert (Petition.objects.count(), Addition.objects.count()) == (1, 0)
    assert not Correspondence.objects.get().confirmed
    assert not TrayMessage.objects.exists()


@pytest.mark.parametrize(("action", "status"), [("failed", Status.FAILED), ("delayed", Status.SENT)])
def test_a_bounce_starts_nothing_and_a_failure_is_recorded(arrive, answered, sent, action, status):
    arrive(REPORT.format(action=action, message_id=id_of(sent)).encode())
    assert answered() == []
    assert Petition.objects.count() == 1
    assert Message.objects.exclude(mailed=None).get().status == status
    assert not TrayMessage.objects.exists()


def test_a_robot_that_marks_nothing_gets_no_second_message(arrive, answered, sent, time_machine):
    arrive(write("Seu chamado foi aberto.", Subject="Chamado 77"))
    for _day in range(3):
        assert answered() == []
        time_machine.move_to(timezone.now() + timedelta(days=1, minutes=1))


@pytest.mark.parametrize(
    ("marks", "reason"),
    [
        ({"Auto_Submitted": "auto-generated"}, "automated"),
        ({"Precedence": "bulk"}, "automated"),
        ({"List_Id": "<avisos.example>"}, "automated"),
        ({"X_Spam_Flag": "YES"}, "spam"),
    ],
)
def test_a_systems_message_waits_unless_it_is_a_threat_and_is_never_answered(arrive, answered, marks, reason):
    arrive(write(**marks))
    assert (TrayMessage.objects.waiting().get().reason, Petition.objects.count()) == (reason, 0)
    arrive(write(LAY_THREAT, **marks))
    assert answered() == []
    assert Petition.objects.get().urgent


@pytest.mark.parametrize("marks", [{"Auto_Submitted": "auto-replied"}, {"From": "triagem@localhost"}])
def test_an_alarming_automatic_message_waits_for_a_prosecutor(arrive, marks):
    arrive(write(THREAT, **marks))
    message = TrayMessage.objects.waiting().get()
    assert (message.urgent, message.secret, Petition.objects.count()) == (True, True, 0)


def test_an_empty_or_damaged_message_waits_unless_its_source_shows_a_threat(arrive):
    for original in (write("", Subject=None), b"\x00\xff\xfe nada", b"", b"\x00" + THREAT.encode()):
        arrive(original)
    assert list(TrayMessage.objects.order_by("pk").values_list("reason", flat=True)) == [
        "empty",
        *["unreadable"] * 2,
    ]
    assert Petition.objects.get().urgent
    assert Fingerprint.objects.count() == 5


def test_hostile_messages_cost_their_batch_nothing_but_time():
    nested = b"From: a@x.example\n" + b"".join(
        b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(5000)
    )
    slow = b"From: a@x.example\nContent-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nparte\n" * 500_000
    *hostile, ordinary = parse([nested, slow, write()], seconds=1)
    assert hostile == [None, None]
    assert ordinary.address == ADDRESS


def test_messages_go_to_another_unit_while_theirs_has_no_prosecutor_at_work(arrive, prosecutor, receiver):
    arrive(write())
    prosecutor.absent_until = timezone.localdate()
    prosecutor.save()
    arrive(write("Falta merenda na escola."))
    assert [[each.unit_id] for each in Petition.objects.order_by("pk")] == [prosecutor.unit_ids, receiver.unit_ids]

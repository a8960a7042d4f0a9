"""The settings and the tray."""

import io
import zipfile
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from petitions.backups.saving import save
from petitions.imports.erasure import finish_erasures
from petitions.lib.errors import Conflict
from petitions.mailbox import credentials, health, tray
from petitions.mailbox.models import Mailbox, Pending, TrayMessage
from petitions.office.models import AuditEntry, Role
from petitions.privacy import data_requests, erasure
from petitions.privacy.preview import Preview
from petitions.records.models import Petition
from petitions.storage.models import FileChunk
from tests.emails import ADDRESS, BODY, SUBJECT, write

SECRET = " s3nha do correio "


@pytest.fixture
def submit(administrator, client_for, unit):
    form = {"is_on": "on", "unit": unit.pk, "since": timezone.localdate(), "folder": "INBOX", "port": 993}
    form |= {"host": "imap.mp.example", "security": "tls", "username": "a@mp.example", "sign_in": "password"}
    return lambda **changes: client_for(administrator).post(reverse("mailbox_settings"), form | changes)


@pytest.fixture
def waiting(arrive):
    arrive(write(Precedence="bulk"))
    return TrayMessage.objects.get()


@pytest.mark.django_db(transaction=True)
def test_the_secret_is_in_no_page_audit_entry_or_backup(submit, administrator, client_for):
    assert submit(secret=SECRET).status_code == 302
    assert submit(folder="Outra").status_code == 302
    assert credentials.secret_of(Mailbox.get()) == SECRET

    save(backup := io.BytesIO(), lambda line: None)
    with zipfile.ZipFile(backup) as files:
        assert not any(b"s3nha" in files.read(name) for name in files.namelist())
    pages = [client_for(administrator).get(reverse(name)) for name in ("mailbox_settings", "audit")]
    for page in [*pages, submit(secret=SECRET, port="")]:
        assert "s3nha" not in page.text
        assert Mailbox.get().encrypted_secret not in page.text


@pytest.mark.parametrize(
    "change",
    [
        {"host": "outro.example"},
        {"port": 994},
        {"security": "starttls"},
        {"username": "b@mp.example"},
        {"security": "none", "secret": SECRET},
        {"sign_in": "microsoft", "secret": SECRET},
        {"sign_in": "microsoft", "tenant": "../x", "client_id": "1", "secret": SECRET},
        {"folder": "INBOX\r\nA LOGOUT"},
        {"since": "2999-01-01"},
        {"since": "0001-01-01"},
    ],
)
def test_unsafe_settings_are_refused_and_the_secret_follows_no_new_server(submit, change):
    submit(secret=SECRET)
    before = list(Mailbox.objects.values())
    assert submit(**change).status_code == 200
    assert list(Mailbox.objects.values()) == before


@pytest.mark.parametrize(("attempts", "error", "status"), [(0, "", 200), (5, "", 302), (0, "No such folder", 302)])
def test_the_folder_stays_while_messages_can_still_be_taken_from_it(submit, attempts, error, status):
    submit(secret=SECRET)
    Mailbox.objects.update(error=error)
    Pending.objects.create(generation=1, uid=1, size=9, received=timezone.now(), attempts=attempts)
    assert submit(folder="Outra").status_code == status
    assert Pending.objects.exists() != AuditEntry.objects.filter(action="mailbox.dropped").exists()
    assert Pending.objects.exists() == (status == 200)


def test_an_erasure_deletes_the_persons_messages_and_hands_a_report_that_waits_to_a_prosecutor(
    waiting, arrive, make_petition, decide, administrator, prosecutor, no_child
):
    for marks in ({"Precedence": "bulk"}, {"Auto_Submitted": "auto-replied"}):
        arrive(write("Fale com Zuleica Conceição.", From="outro@x.example", **marks))
    decide(make_petition(name="Zuleica Conceição"))
    record = data_requests.file(administrator, "Zuleica Conceição", "", "Ofício 12.").records.get()
    erasure.redact(prosecutor, record.pk, "Conferido.", Preview(record).checksum)
    finish_erasures()
    assert not TrayMessage.objects.exists() and not FileChunk.objects.filter(name__startswith="tray/").exists()
    found = data_requests.pending_for(prosecutor).get()
    assert (found.petition.contact, found.own) == ("outro@x.example", False)

    decide(found.petition)
    preview = Preview(found)
    erasure.cover(prosecutor, found.pk, "Conferido.", preview.checksum, preview.keys, attachments=True)
    assert "Fale com •" in Petition.objects.get(pk=found.petition_id).text and not FileChunk.objects.exists()


def test_an_erasure_deletes_a_waiting_message_that_only_repeats_the_account(
    arrive, make_petition, decide, administrator, prosecutor, no_child
):
    account = "O posto do bairro está sem o remédio de pressão há dois meses."
    arrive(write(account, From="outro@x.example", Precedence="bulk"))
    assert TrayMessage.objects.waiting().exists()
    decide(make_petition(account, name="Zuleica Conceição"))
    record = data_requests.file(administrator, "Zuleica Conceição", "", "Ofício 12.").records.get()
    erasure.redact(prosecutor, record.pk, "Conferido.", Preview(record).checksum)
    finish_erasures()
    assert not TrayMessage.objects.exists() and not Petition.objects.filter(text__contains="remédio").exists()


def test_an_office_without_a_mailbox_is_told_nothing(clerk, administrator, client_for):
    assert list(health.problems(clerk)) == list(health.problems(administrator)) == []
    assert client_for(clerk).get(reverse("tray")).status_code == 200


def test_a_clerk_of_the_unit_is_told_reads_and_registers_a_message_once(waiting, clerk, client_for, no_child):
    client = client_for(clerk)
    assert "1 e-mail aguarda" in client.get(reverse("home")).text
    assert SUBJECT in client.get(reverse("tray")).text
    assert BODY in client.get(reverse("tray_message", args=[waiting.pk])).text
    assert client.get(reverse("tray_original", args=[waiting.pk])).getvalue() == waiting.original.read()
    assert AuditEntry.objects.filter(user=clerk, action__startswith="tray.").count() == 2

    assert client.post(reverse("tray_accept", args=[waiting.pk])).status_code == 302
    with pytest.raises(Conflict):
        tray.accept(clerk, waiting.pk)
    assert Petition.objects.get().contact == ADDRESS
    assert not FileChunk.objects.filter(name__startswith="tray/").exists()


def test_only_the_units_prosecutors_read_what_screening_has_not_cleared(
    arrive, clerk, prosecutor, make_user, other_unit, client_for
):
    arrive(write(Precedence="bulk", files=[("laudo.pdf", b"%PDF-1.4")]))
    pk = TrayMessage.objects.get().pk
    for user in (clerk, make_user(Role.PROSECUTOR, units=[other_unit]), make_user(Role.ADMINISTRATOR)):
        client = client_for(user)
        assert list(health.problems(user)) == []
        for name in ("tray_message", "tray_original", "tray_accept", "tray_set_aside"):
            send = client.post if name in ("tray_accept", "tray_set_aside") else client.get
            assert send(reverse(name, args=[pk])).status_code in (403, 404, 409)
    assert TrayMessage.objects.waiting().exists()
    assert SUBJECT not in client_for(prosecutor).get(reverse("tray")).text
    assert BODY in client_for(prosecutor).get(reverse("tray_message", args=[pk])).text


def test_a_message_is_kept_from_staff_whom_it_names(arrive, prosecutor, make_user):
    named = make_user(Role.PROSECUTOR, name="Evaristo Quintanilha")
    text = "O promotor Evaristo Quintanilha não me recebeu."
    arrive(write(text, From="triagem@localhost"))
    assert (tray.visible_to(named).count(), tray.visible_to(prosecutor).count()) == (0, 1)
    arrive(write(text, Precedence="bulk"))
    assert Petition.objects.exists()
    assert not Petition.objects.visible_to(named).exists()


def test_only_what_was_set_aside_is_deleted_after_a_month(waiting, arrive, clerk, time_machine):
    arrive(write("Outra.", Precedence="bulk"))
    tray.set_aside(clerk, waiting.pk)
    tray.delete_old_messages()
    assert tray.visible_to(clerk).count() == 2

    time_machine.move_to(timezone.now() + timedelta(days=31))
    tray.delete_old_messages()
    assert TrayMessage.objects.get().original.name == FileChunk.objects.get().name != waiting.original.name


def test_the_units_prosecutors_are_mailed_a_count(waiting, prosecutor, settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    health.mail_warnings()
    health.mail_warnings()
    (mail,) = mailoutbox
    assert mail.to == [prosecutor.email]
    assert mail.body.startswith("1 e-mail aguarda")

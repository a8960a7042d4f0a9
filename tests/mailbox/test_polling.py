"""Against a real IMAP server on loopback."""

import json
import threading
from datetime import timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest
from django.urls import reverse
from django.utils import timezone
from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from petitions.mailbox import configuration, credentials, health, imap, polling, receiving
from petitions.mailbox.models import Mailbox, Pending, TrayMessage
from petitions.records.models import Petition
from tests.emails import Account, write
from tests.screening.test_urgency import THREAT
from tests.servers import free_port

pytestmark = pytest.mark.usefixtures("no_child")


class Killed(BaseException):
    pass


def kill(*arguments, **options):
    raise Killed


def work():
    polling.poll_mailbox()
    polling.take_slow_message()
    return Mailbox.get()


def subjects():
    return [text.split("\n")[0] for text in Petition.objects.order_by("pk").values_list("text", flat=True)]


@pytest.fixture
def account(dovecot, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", dovecot.certificate)
    account = Account(dovecot, "Denúncias")
    with account.open() as client:
        client.create_folder(account.folder)
    yield account
    polling.disconnect()


@pytest.fixture
def connect(account, administrator, unit):
    return lambda **changes: configuration.save_settings(administrator, unit=unit, **account.settings | changes)


@pytest.fixture
def later(time_machine):
    return lambda **passed: time_machine.move_to(timezone.now() + timedelta(**passed))


@pytest.fixture
def microsoft(dovecot, monkeypatch):
    """A token endpoint on loopback. It gives the forms that it was sent."""
    forms = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            forms.append(parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            is_right = self.path == "/mp.example" and forms[-1]["client_secret"] == ["segredo"]
            answer = {"access_token": dovecot.password} if is_right else {"error_description": "AADSTS7000215"}
            self.send_response(200 if is_right else 401)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setattr(credentials, "TOKEN_URL", f"http://127.0.0.1:{server.server_port}/{{tenant}}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield forms
        server.shutdown()


def test_nothing_is_read_while_it_is_off(account, connect):
    account.put(write())
    assert work() is None
    connect(is_on=False)
    assert work().checked is None
    assert subjects() == []


def test_each_message_is_taken_once_newest_first_and_left_as_it_was(account, connect):
    arrived = timezone.now().replace(microsecond=0) - timedelta(days=2)
    account.put(write(Subject="Antes"), received=arrived - timedelta(days=2))
    account.put(write(Subject="Um", Date="1 Jan 2001 00:00 +0000"), write(Subject="Dois"), received=arrived)
    connect(since=timezone.localdate(arrived))
    work()
    account.put(write(THREAT, Subject="Três"))
    work()
    assert not work().is_failing

    assert subjects() == ["Dois", "Um", "Três"]
    assert Petition.objects.earliest("pk").received == arrived
    assert Petition.objects.latest("pk").urgent
    with account.open() as client:
        client.select_folder(account.folder)
        assert len(client.search("UNSEEN")) == 4

    connect(since=timezone.localdate(arrived) - timedelta(days=3))
    work()
    assert subjects()[3:] == ["Antes"]


@pytest.mark.parametrize(
    ("where", "name"),
    [(polling, "parse"), (receiving, "register"), (receiving, "open_correspondence"), (Pending, "delete")],
)
def test_a_crash_at_any_step_loses_and_doubles_nothing(account, connect, later, monkeypatch, where, name):
    account.put(write(Subject="Um"), write(Subject="Dois"))
    connect()
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(where, name, kill)
        work()
    polling.disconnect()
    later(seconds=16)
    work()
    assert sorted(subjects()) == ["Dois", "Um"]
    assert not Pending.objects.exists()


def test_a_new_uidvalidity_loses_and_doubles_nothing(account, connect):
    first, second = write(Subject="Um"), write(Subject="Dois")
    ancient = write(Subject="Antiga", Date=format_datetime(timezone.now() - timedelta(days=400)))
    account.put(first, second)
    connect()
    before = work().uid_validity
    with account.open() as client:  # as after a move to another server
        client.delete_folder(account.folder)
        client.create_folder(account.folder)
    account.put(write(Subject="Três"), b"Received: by novo.example\r\n" + second, first, ancient)

    assert work().uid_validity != before
    assert subjects() == ["Dois", "Um", "Três"]
    assert TrayMessage.objects.get().reason == "old"


def test_a_message_deleted_before_its_turn_is_forgotten(account, connect, monkeypatch):
    account.put(write(Subject="Um"), write(Subject="Dois"))
    monkeypatch.setattr(polling, "BATCH", 1)
    connect()
    work()
    with account.open() as client:
        client.select_folder(account.folder)
        client.delete_messages([1])
        client.expunge()
    assert not work().is_failing
    assert (subjects(), Pending.objects.count()) == (["Dois"], 0)


def test_large_and_damaged_messages_wait_for_the_other_job(account, connect, monkeypatch):
    for module in (imap, receiving):
        monkeypatch.setattr(module, "MESSAGE_BYTES", 5000)
    monkeypatch.setattr(polling, "_IS_QUICK", polling.Q(attempts=0, size__lte=5000))
    account.put(write(Subject="Pequena"), b"sem cabecalho", write(THREAT, files=[("video.mp4", bytes(9000))]))
    connect()
    polling.poll_mailbox()
    assert subjects() == ["Pequena"]

    work()
    work()
    large = Petition.objects.get(urgent=True)
    assert large.attachments.latest("pk").size == 5000
    assert "só o começo" in large.notes.get().text
    assert TrayMessage.objects.waiting().get().reason == "unreadable"


def test_a_message_that_keeps_failing_is_shown_and_never_given_up(account, connect, later, monkeypatch):
    def fail_on_one(mailbox, original, *arguments, **options):
        assert b"Ruim" not in original
        receive(mailbox, original, *arguments, **options)

    receive = receiving.receive
    account.put(write(Subject="Boa"), write(Subject="Ruim"))
    connect()
    with monkeypatch.context() as patch:
        patch.setattr(receiving, "receive", fail_on_one)
        for _attempt in range(5):
            with pytest.raises(AssertionError):
                work()
            later(minutes=3)
    polling.poll_mailbox()
    assert subjects() == ["Boa"]
    assert "não puderam" in health.failure_of(Mailbox.get())
    later(minutes=30)
    assert health.failure_of(work()) == ""
    assert subjects() == ["Boa", "Ruim"]


@pytest.mark.parametrize("security", ["starttls", "none"])
def test_the_other_kinds_of_connection(account, connect, dovecot, security):
    account.put(write())
    connect(security=security, port=dovecot.port)
    assert (work().error, len(subjects())) == ("", 1)


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_an_unknown_certificate_is_refused(account, connect, dovecot, monkeypatch, security):
    monkeypatch.delenv("SSL_CERT_FILE")
    connect(security=security, port=dovecot.tls_port if security == "tls" else dovecot.port)
    assert "CERTIFICATE_VERIFY_FAILED" in work().error


def test_microsoft_365_signs_in_with_a_token(account, connect, microsoft):
    account.put(write())
    application = {"sign_in": "microsoft", "tenant": "mp.example", "client_id": "1234"}
    connect(secret="errado", **application)
    assert "AADSTS7000215" in work().error

    connect(secret="segredo", **application)
    work()
    assert (work().error, len(subjects()), len(microsoft)) == ("", 1, 2)  # one token serves many polls
    assert microsoft[-1] == {
        "grant_type": ["client_credentials"],
        "client_id": ["1234"],
        "client_secret": ["segredo"],
        "scope": ["https://outlook.office365.com/.default"],
    }


def test_a_wrong_password_is_loud_and_not_repeated(
    account, connect, later, administrator, prosecutor, clerk, client_for, settings, mailoutbox
):
    settings.MAIL_IS_SET_UP = True
    connect(secret="senha errada, com acentuação")
    assert "AUTHENTICATIONFAILED" in work().error
    assert "AUTHENTICATIONFAILED" in client_for(administrator).get(reverse("mailbox_settings")).text
    for user, page in [(administrator, "status"), (administrator, "home"), (clerk, "home"), (clerk, "tray")]:
        assert "caixa de e-mail está falhando" in client_for(user).get(reverse(page)).text

    health.mail_warnings()
    assert mailoutbox == []
    later(minutes=6)
    assert work().failures == 1
    health.mail_warnings()
    health.mail_warnings()
    assert sorted(mail.to[0] for mail in mailoutbox) == [administrator.email, prosecutor.email]

    connect()
    assert not work().is_failing


def test_an_outage_passes_by_itself(account, connect, later):
    port = connect().port
    Mailbox.objects.update(port=free_port())
    assert "ConnectionRefusedError" in work().error
    Mailbox.objects.update(port=port)
    later(seconds=3)
    assert not work().is_failing


def test_a_mailbox_that_no_worker_polls_is_failing(connect, later):
    connect()
    later(minutes=3)
    assert Mailbox.get().is_failing


def test_a_missing_folder_or_another_secret_key_is_said(connect, settings):
    connect(folder="Outra")
    assert "Outra" in work().error
    connect()
    settings.SECRET_KEY = "outra" * 10
    assert "SECRET_KEY" in work().error


def test_a_server_that_repeats_the_password_does_not_leak_it(connect, dovecot, monkeypatch):
    def login(client, username, password):
        raise LoginError(f"BAD LOGIN {username} {password}")

    monkeypatch.setattr(IMAPClient, "login", login)
    connect()
    assert work().error.endswith("@mp.example •••")

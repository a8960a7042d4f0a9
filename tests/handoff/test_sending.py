"""E-mailing a petition to an outside body, through a real SMTP server."""

from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from django.urls import reverse
from django.utils import timezone

from petitions.handoff import building, dossiers, isolated, sending
from petitions.handoff.dossiers import Options
from petitions.handoff.models import Dossier, Status
from petitions.inbox import receiving
from petitions.lib.errors import Conflict, Refusal
from petitions.office.models import Unit, User
from petitions.privacy import data_requests, erasure, secrecy, withholding
from petitions.privacy.preview import Preview
from petitions.records import history
from petitions.records.models import Identity, Petition, State
from petitions.review import decisions
from petitions.screening import urgency
from petitions.storage.models import FileChunk
from tests.conftest import ACCOUNT
from tests.smtp import MailServer


class Server(MailServer):
    hangs_up = False

    async def handle_DATA(self, server, session, envelope):
        reply = await super().handle_DATA(server, session, envelope)
        if self.hangs_up:
            server.transport.abort()
        return reply


@pytest.fixture(autouse=True)
def server(settings, monkeypatch):
    monkeypatch.setattr(isolated, "typeset", lambda contents, folder: b"%PDF-" + contents["title"].encode())
    with Server() as server:
        options = {"host": "127.0.0.1", "port": server.port}
        settings.MAILERS = {"default": {"BACKEND": "petitions.office.smtp.EmailBackend", "OPTIONS": options}}
        yield server


@pytest.fixture
def ask(clerk):
    def request(petition, by=clerk, **options):
        return dossiers.request_mail(by, petition.pk, petition.forwardings.latest("pk").pk, Options(**options))

    return request


@pytest.fixture
def work(time_machine):
    """Let some minutes pass and the workers run. Returns where the petition and its last e-mail then stand."""

    def run(minutes=0):
        time_machine.move_to(timezone.now() + timedelta(minutes=minutes))
        building.build_dossiers()
        sending.send_dossiers()
        dossier = Dossier.objects.latest("pk")
        return dossier.petition.state, dossier.status

    return run


def test_it_goes_once_and_only_then_is_the_hand_off_recorded(make_referred, ask, work, server, clerk, prosecutor):
    petition = make_referred()
    assert ask(petition, letter="Segue.") == ask(petition, letter="Segue.")
    with pytest.raises(Conflict):
        ask(petition, by=prosecutor)
    assert Petition.objects.get().is_open

    assert work() == (State.REFERRED, Status.SENT)
    ask(petition, letter="Segue.")
    work(60)

    assert server.recipients == ["protocolo@procon.example"]
    message = message_from_bytes(server.messages[0].content, policy=policy.default)
    [pdf] = message.iter_attachments()
    assert pdf.get_content() == f"%PDF-Atendimento {petition}".encode() and message["Reply-To"] == clerk.email
    assert "Segue." in message.get_body().get_content() and petition.protocol in message["Subject"]
    assert history.events(petition).get(action=receiving.HANDED_OFF).user == clerk


def test_sending_leaves_an_alert_open(make_referred, ask, work, clerk, prosecutor):
    ask(petition := make_referred(), by=prosecutor)
    urgency.raise_urgency(clerk, petition.pk)
    assert work() == (State.REFERRED, Status.SENT)
    assert Petition.objects.get().escalate_at and petition.alerts.get(pending=True).user == prosecutor


def test_a_secret_one_takes_a_prosecutor_and_a_reason(make_referred, ask, work, server, prosecutor):
    petition = make_referred(secret=True)
    for options in [{"reason": "Urgente."}, {"by": prosecutor}]:
        with pytest.raises(Refusal, match="sigiloso"):
            ask(petition, **options)
    ask(petition, by=prosecutor, reason="O órgão só recebe por e-mail.")
    assert work() == (State.REFERRED, Status.SENT)


def test_the_message_itself_names_no_withheld_petitioner(make_referred, ask, work, server):
    ask(make_referred(identity=Identity.WITHHELD, name="Zuleica Tamandaré"), letter="De Zuleica Tamandaré.")
    work()
    body = message_from_bytes(server.messages[0].content, policy=policy.default).get_body().get_content()
    assert "De •••••••" in body


@pytest.mark.parametrize("is_built", [False, True])
@pytest.mark.parametrize("change", ["secrecy", "cover", "undo", "by hand", "address", "leaver", "cancel"])
def test_nothing_goes_if_things_change_first(
    change, is_built, make_referred, ask, work, server, clerk, prosecutor
):
    petition = make_referred()
    dossier = ask(petition)
    if is_built:
        building.build_dossiers()
    {
        "secrecy": lambda: secrecy.impose_secrecy(clerk, petition.pk),
        "cover": lambda: withholding.cover(clerk, petition.pk, "posto do bairro"),
        "undo": lambda: decisions.undo(prosecutor, petition.pk, petition.decisions.get().pk),
        "by hand": lambda: receiving.record_hand_off(clerk, petition.pk),
        "address": lambda: Unit.objects.update(email="novo@procon.example"),
        "leaver": lambda: User.objects.filter(pk=clerk.pk).update(is_active=False),
        "cancel": lambda: dossiers.settle(prosecutor, petition.pk, dossier.pk, arrived=False),
    }[change]()
    assert work()[1] == (Status.CANCELLED if change == "cancel" else Status.FAILED)
    assert server.attempts == [] and not Dossier.objects.get().file


@pytest.mark.parametrize("answer", ["redact", "cover"])
def test_an_erasure_takes_the_pdf_that_was_sent(answer, make_referred, ask, work, administrator, prosecutor):
    text = f"{ACCOUNT} Quem viu foi Zuleica Tamandaré."
    petition = make_referred(text, name="Zuleica Tamandaré" if answer == "redact" else "Ana Luz")
    ask(petition, letter="Ouça-se Zuleica Tamandaré.")
    work()
    record = data_requests.file(administrator, "Zuleica Tamandaré", "", "Ofício 1.").records.get()
    preview = Preview(record)
    if answer == "redact":
        erasure.redact(prosecutor, record.pk, "Pedido.", preview.checksum)
    else:
        erasure.cover(prosecutor, record.pk, "Pedido.", preview.checksum, preview.keys)
    assert not FileChunk.objects.exists() and not Dossier.objects.filter(letter__contains="Zuleica").exists()


def test_a_refusal_is_shown_and_can_be_sent_again(make_referred, ask, work, server, body, clerk, client_for):
    server.unknown_addresses.add(body.email)
    ask(petition := make_referred())
    assert work() == work(60) == (State.FORWARDED, Status.FAILED)
    assert len(server.attempts) == 1
    assert "1 e-mail falhou" in client_for(clerk).get(reverse("inbox")).text
    assert "No such user" in client_for(clerk).get(reverse("inbox"), {"tab": "outside"}).text

    server.unknown_addresses.clear()
    ask(petition)
    assert work() == (State.REFERRED, Status.SENT)


def test_try_later_is_obeyed_until_it_is_given_up(make_referred, ask, work, server):
    server.refusal = "451 4.7.1 Try later"
    ask(make_referred())
    assert work() == work() == (State.FORWARDED, Status.QUEUED) and len(server.attempts) == 1
    assert [work(20)[1] for _ in range(5)][-2:] == [Status.QUEUED, Status.FAILED]


@pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")
def test_a_batch_waits_out_a_wrong_password_with_one_attempt(make_referred, ask, work, server, settings):
    server.password = "nova"
    options = settings.MAILERS["default"]["OPTIONS"] | {"username": "triagem", "password": "velha"}
    settings.MAILERS = {"default": settings.MAILERS["default"] | {"OPTIONS": options}}
    ask(make_referred())
    work()
    logins = len(server.logins)
    ask(make_referred())
    assert work() == (State.FORWARDED, Status.QUEUED) and len(server.logins) == logins
    assert all(dossier.error.startswith("535") for dossier in Dossier.objects.all())
    server.password = "velha"
    assert work(11) == (State.REFERRED, Status.SENT) and len(server.messages) == 2


@pytest.mark.parametrize("arrived", [True, False])
def test_a_lost_answer_is_never_retried_and_a_person_settles_it(arrived, make_referred, ask, work, server, clerk):
    server.hangs_up = True
    dossier = ask(petition := make_referred())
    assert work() == work(60) == (State.FORWARDED, Status.UNCERTAIN)
    with pytest.raises(Conflict):
        ask(petition)

    server.hangs_up = False
    dossiers.settle(clerk, petition.pk, dossier.pk, arrived=arrived)
    ask(petition)
    assert work() == (State.REFERRED, Status.SENT) and len(server.messages) == (1 if arrived else 2)


def test_a_worker_that_dies_after_sending_does_not_send_again(make_referred, ask, work, server, monkeypatch):
    def die(*arguments):
        raise SystemExit

    monkeypatch.setattr(sending, "record_sent", die)
    ask(make_referred())
    with pytest.raises(SystemExit):
        work()
    assert work() == (State.FORWARDED, Status.SENDING)
    assert work(11) == (State.FORWARDED, Status.UNCERTAIN) and len(server.messages) == 1


def test_what_waited_in_a_backup_is_not_sent_after_restoring_it(make_referred, ask, work, server):
    ask(make_referred())
    sending.hold_after_restore()
    assert work() == (State.FORWARDED, Status.UNCERTAIN) and server.attempts == []


def test_a_batch_sends_each_but_the_secret_and_the_rerouted(
    make_referred, attach, work, server, prosecutor, client_for, other_unit
):
    plain, hidden, rerouted = make_referred(), make_referred(identity=Identity.ANONYMOUS), make_referred()
    everyone = [plain, hidden, rerouted, make_referred(secret=True)]
    files = [attach(petition, "a.txt", b"a").pk for petition in (plain, hidden)]
    attach(plain, "mensagem.eml", b"Subject: a")
    client, url = client_for(prosecutor), reverse("inbox_mail")
    assert "Enviar 3 e-mails" in client.get(url, {"petition": [each.pk for each in everyone]}).text
    form = {"letter": "Seguem.", "send": [each.forwardings.get().pk for each in everyone], "reason": "Todos."}
    other = Unit.objects.create(name="Anatel", outside=True, email="anatel@example.org")
    decisions.forward_by_hand(prosecutor, rerouted.pk, other, "É de telefonia.")

    for _ in range(2):
        page = client.post(url, form, follow=True).text
        work()

    assert "É sigiloso" in page and "não aguarda mais" in page
    assert server.recipients == ["protocolo@procon.example"] * 2
    assert set(Petition.objects.filter(state=State.REFERRED)) == {plain, hidden}
    assert [each.attachment_ids for each in Dossier.objects.order_by("pk")] == [files[:1], []]


def test_without_an_address_the_page_says_what_to_do(make_referred, ask, clerk, client_for):
    Unit.objects.update(email="")
    petition = make_referred()
    page = client_for(clerk).get(reverse("dossier", args=[petition.pk])).text
    assert "não tem e-mail cadastrado" in page and 'name="send"' not in page
    with pytest.raises(Refusal):
        ask(petition)

"""Alerts through a real SMTP server."""

import runpy
from datetime import timedelta
from email import message_from_bytes, policy
from urllib.parse import quote

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from petitions.administration.configuration import send_test_mail
from petitions.config.paths import PACKAGE
from petitions.office.models import User
from petitions.records.models import Alert
from petitions.screening import alerts
from tests.operations.test_jobs import deliver, take_all
from tests.servers import wait_for
from tests.smtp import MailServer

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")  # aiosmtpd's use of its own


@pytest.fixture
def configure(settings, monkeypatch):
    def from_environment(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        read = runpy.run_path(PACKAGE / "config/settings/mail.py")
        for name in ("MAIL_IS_SET_UP", "MAILERS", "DEFAULT_FROM_EMAIL"):
            setattr(settings, name, read[name])

    return from_environment


@pytest.fixture
def server(configure):
    with MailServer() as server:
        configure(EMAIL_URL=f"smtp://triagem:senha@127.0.0.1:{server.port}")
        yield server


@pytest.fixture
def alerted(make_petition, prosecutor, on_duty):
    make_petition(urgent=True)
    return sorted([prosecutor.email, on_duty[0].email])


@pytest.fixture
def keep_trying(time_machine):
    def as_beat_does(minutes):
        for _ in range(4 * minutes):
            alerts.mail_alerts()
            time_machine.move_to(timezone.now() + timedelta(seconds=15))

    return as_beat_does


def test_an_accented_password_and_a_comma_in_the_sender_work(server, configure, alerted):
    server.password = "ação@2027"
    configure(
        EMAIL_URL=f"smtp://triagem:{quote(server.password)}@127.0.0.1:{server.port}",
        EMAIL_FROM="Triagem, Ministério Público <triagem@mp.example>",
    )
    alerts.mail_alerts()
    alerts.mail_alerts()
    assert server.recipients == alerted
    (sender,) = message_from_bytes(server.messages[0].content, policy=policy.SMTP)["From"].addresses
    assert (sender.display_name, sender.addr_spec) == ("Triagem, Ministério Público", "triagem@mp.example")


def test_empty_variables_mean_no_mail(configure, settings):
    configure(EMAIL_URL="", EMAIL_FROM="")
    assert (settings.MAIL_IS_SET_UP, settings.DEFAULT_FROM_EMAIL) == (False, "triagem@localhost")


def test_a_refusal_is_shown_and_backs_off_until_mail_gets_through(
    server, alerted, keep_trying, administrator, client_for
):
    server.refusal = "554 5.2.0 <b>Sender denied</b>"
    keep_trying(minutes=5)
    assert len(server.attempts) == 5  # after 0, 15, 45, 105 and 225 seconds
    client = client_for(administrator)
    assert "554 5.2.0 &lt;b&gt;Sender denied" in client.get(reverse("status")).text
    assert "e-mail está falhando" in client.get(reverse("home")).text

    server.refusal = None
    keep_trying(minutes=3)
    assert server.recipients == alerted
    assert "e-mail está falhando" not in client.get(reverse("status")).text


def test_a_wrong_password_is_not_repeated_and_a_test_message_resumes_mail(
    server, alerted, keep_trying, administrator
):
    server.password = "outra"
    alerts.mail_alerts()
    first_round = len(server.logins)
    keep_trying(minutes=9)
    assert len(server.logins) == first_round > 0

    server.password = "senha"
    send_test_mail(administrator)
    alerts.mail_alerts()
    assert server.recipients == sorted([administrator.email, *alerted])


@pytest.mark.parametrize("address", ["saiu@mp.example", "dois,nomes@mp.example"])
def test_one_bad_address_holds_up_nobody_else(address, server, alerted, administrator, client_for):
    User.objects.filter(email=alerted[0]).update(email=address)
    server.unknown_addresses = {address}
    alerts.mail_alerts()
    assert server.recipients == alerted[1:]
    assert f"recusa {address}" in client_for(administrator).get(reverse("status")).text


def test_a_server_that_hangs_is_waited_for_once(server, alerted, settings, administrator, client_for):
    settings.MAILERS["default"]["OPTIONS"]["timeout"] = 0.5
    server.answers.clear()
    alerts.mail_alerts()
    assert len(server.attempts) == 1
    assert Alert.objects.filter(mailed=False).count() == 2
    assert "timed out" in client_for(administrator).get(reverse("status")).text


def test_the_worker_goes_on_while_the_server_hangs(transactional_db, settings, tmp_path, server, alerted):
    settings.QUEUE_FOLDER = tmp_path
    server.answers.clear()
    alerts.mail_alerts.apply_async()

    deliver(alerts.mail_alerts, *take_all("short"))

    wait_for(lambda: server.attempts, "the first message")
    assert server.messages == []
    server.answers.set()
    alerts.mail_alerts.thread.submit(lambda: connection.close()).result()
    assert server.recipients == alerted

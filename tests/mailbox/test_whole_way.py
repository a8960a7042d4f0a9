"""Real processes, between a real IMAP server and a real SMTP server."""

import email
import email.policy
import sqlite3
from contextlib import closing

import pytest

from tests.emails import ADDRESS, Account, write
from tests.screening.test_urgency import LAY_THREAT
from tests.servers import wait_for
from tests.smtp import MailServer

PROSECUTOR = "bia@mp.example"
SET_UP = """
from petitions.answers import configuration as answers
from petitions.mailbox import configuration
from petitions.office.actors import OPERATOR
User.objects.create(username="bia", email="bia@mp.example", is_prosecutor=True).units.set(Unit.objects.all())
answers.save_settings(OPERATOR, AnswerSettings(pk=1, enabled=True, reply_to={settings[username]!r}))
configuration.save_settings(OPERATOR, unit=Unit.objects.get(), **{settings})
"""
OTHERS = 30


@pytest.mark.slow
@pytest.mark.once
def test_a_message_and_its_reply_go_the_whole_way_with_the_worker_killed(new_installation, tmp_path, dovecot):
    account = Account(dovecot)

    def mail_to(address, subject):
        sent = [each.content for each in smtp.messages if each.rcpt_tos == [address]]
        read = [email.message_from_bytes(each, policy=email.policy.default) for each in sent]
        return [each for each in read if subject in each["Subject"]]

    def count(rows):
        with closing(sqlite3.connect(app.home / "triagem.sqlite3")) as database:
            return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]

    with MailServer() as smtp:
        variables = {"EMAIL_URL": f"smtp://127.0.0.1:{smtp.port}", "SSL_CERT_FILE": dovecot.certificate}
        with new_installation(tmp_path, **variables) as app:
            app.shell(SET_UP.format(settings=account.settings))
            account.put(write(), *(write(From=f"pessoa{n}@correio.example") for n in range(OTHERS)))
            app.spawn("worker", "short")  # the oldest message, which is the one followed, comes last
            wait_for(lambda: count("intake_petition"), "the first petition")
            app.processes[0].kill()
            assert count("intake_petition") <= OTHERS

            app.start()
            (asked,) = wait_for(lambda: mail_to(ADDRESS, "Confirme"), "the request to confirm", 180)
            assert asked["Reply-To"] == account.username
            account.put(write("Estou de férias.", In_Reply_To=asked["Message-ID"], Auto_Submitted="auto-replied"))
            account.put(write("Sim, fui eu.", In_Reply_To=asked["Message-ID"]))
            (acknowledged,) = wait_for(lambda: mail_to(ADDRESS, "Protocolo"), "the acknowledgement")
            account.put(write(LAY_THREAT, In_Reply_To=acknowledged["Message-ID"]))
            wait_for(lambda: mail_to(PROSECUTOR, "urgente"), "the alert")
            wait_for(lambda: not count("mailbox_pending"), "the last message", 180)

            assert (
                count("intake_petition") == count("(SELECT DISTINCT contact FROM intake_petition)") == OTHERS + 1
            )
            assert count(f"intake_petition WHERE urgent AND contact = '{ADDRESS}'") == 1
            assert (count("intake_addition"), count("mailbox_traymessage")) == (2, 0)
            assert len(mail_to(ADDRESS, "")) == 2
    assert dovecot.password not in app.log

import pytest
from django.utils import timezone

from petitions.answers import configuration as answers
from petitions.answers.models import AnswerSettings
from petitions.answers.tasks import answer_citizens
from petitions.mailbox import configuration, parsed, receiving
from petitions.mailbox.parsing import parse_within
from petitions.screening.tasks import screen_petitions
from tests.plugin import running
from tests.servers import Dovecot


@pytest.fixture(scope="session")
def dovecot():
    yield from running(Dovecot)


@pytest.fixture
def no_child(monkeypatch):
    """Parse in this process, which saves most of a second each time."""
    monkeypatch.setattr(parsed, "run_isolated", lambda function, *arguments, **limits: function(*arguments))


@pytest.fixture
def mailbox(administrator, unit):
    """For tests that poll no server."""
    fields = {"is_on": True, "host": "127.0.0.1", "username": "atendimento@mp.example"}
    return configuration.save_settings(administrator, "segredo-do-correio", unit=unit, **fields)


@pytest.fixture
def arrive(mailbox):
    def receive(original):
        found = parse_within(original, 60) or parsed.unparsed(original)
        receiving.receive(mailbox, original, found, timezone.now())

    return receive


@pytest.fixture
def answered(administrator, settings, mailoutbox, time_machine):
    """Switch answers on. Calling it lets the workers run, and gives the mail that citizens were sent."""
    settings.MAIL_IS_SET_UP = True
    answers.save_settings(administrator, AnswerSettings(pk=1, enabled=True))

    def work():
        before = len(mailoutbox)
        screen_petitions()
        for _turn in range(2):  # the job sends itself again
            answer_citizens()
        return mailoutbox[before:]

    return work

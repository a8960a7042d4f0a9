"""A notice through a real SMTP server, with a fault at each step."""

import pytest

from petitions.answers import notices
from petitions.answers.models import Status
from petitions.jobs.models import MailFailure
from petitions.office.smtp import Smtp
from petitions.privacy import secrecy
from tests.answers.conftest import ADDRESS
from tests.smtp import MailServer


class Killed(BaseException):
    pass


@pytest.fixture
def stopped_server(petition, close, settings):
    server = MailServer()
    options = {"host": "127.0.0.1", "port": server.port}
    settings.MAILERS = {"default": {"BACKEND": "petitions.office.smtp.EmailBackend", "OPTIONS": options}}
    close(petition)
    return server


@pytest.fixture
def server(stopped_server):
    with stopped_server as server:
        yield server


@pytest.fixture
def after(monkeypatch):
    """Do something right after the next use of an SMTP command."""

    def step(command, act):
        real = getattr(Smtp, command)

        def once(*arguments):
            reply = real(*arguments)
            monkeypatch.setattr(Smtp, command, real)
            act()
            return reply

        monkeypatch.setattr(Smtp, command, once)

    return step


def die():
    raise Killed


@pytest.mark.parametrize(("command", "status"), [("rcpt", Status.SENT), ("data", Status.UNSURE)])
def test_a_crash_sends_it_once(server, after, later, petition, clerk, command, status):
    after(command, die)
    with pytest.raises(Killed):
        later()
    later()
    assert server.recipients == [ADDRESS]
    assert notices.current(petition).status == status
    assert notices.to_deliver(clerk).exists() == (status == Status.UNSURE)


def test_secrecy_imposed_while_the_server_is_being_reached_stops_it(server, after, later, petition, prosecutor):
    after("rcpt", lambda: secrecy.impose_secrecy(prosecutor, petition.pk))
    later()
    assert (server.attempts, server.messages) == ([ADDRESS], [])


def test_a_passing_refusal_is_tried_again(server, later, petition):
    server.refusal = "451 Try later"
    later()
    server.refusal = None
    later()
    assert server.recipients == [ADDRESS]
    assert notices.current(petition).status == Status.SENT


def test_an_unknown_address_goes_to_staff_and_holds_up_no_alert(server, later, clerk):
    server.unknown_addresses.add(ADDRESS)
    later()
    later()
    assert server.attempts == [ADDRESS]
    assert notices.to_deliver(clerk).get().status == Status.FAILED
    assert not MailFailure.objects.exists()


def test_a_server_that_is_down_delays_it(stopped_server, later, clerk):
    later()
    later(hours=2)
    assert notices.to_deliver(clerk).exists()
    with stopped_server as server:
        later()
        assert server.recipients == [ADDRESS]

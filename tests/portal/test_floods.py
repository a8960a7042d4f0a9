from datetime import timedelta

import pytest
from django.test import Client, RequestFactory
from django.utils import timezone

from petitions.office.models import AuditEntry
from petitions.portal.submission import IN_FLOOD
from petitions.records.models import Petition
from petitions.screening import alerts
from petitions.web.portal import floods, rates
from tests.portal.form import ACCOUNT, ADDRESS, filled, hidden, prove, send, shown

THREAT = "Meu ex-marido me ameaçou de morte hoje."


@pytest.fixture
def later(time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    return lambda seconds: time_machine.shift(timedelta(seconds=seconds))


@pytest.fixture
def flooded(portal, later):
    """The test client's address has used up its rate."""
    for _ in range(floods.by_client.count):
        floods.count(rates.client_of(RequestFactory().get("/")))


def test_past_the_rate_a_report_waits_for_its_turn_and_is_then_taken_and_marked(portal, later):
    assert {send(filled()).status_code for _ in range(10)} == {200}
    fields = filled()

    held = send(fields)
    assert (held.status_code, held["Retry-After"], Petition.objects.count()) == (429, "15", 10)
    assert ACCOUNT in held.text
    later(10)
    early = send(fields | hidden(held))
    assert "Espere 5 segundos" in early.text
    later(5)
    taken = send(fields | hidden(early))

    marked = AuditEntry.objects.get(action=IN_FLOOD).petition_id
    assert Petition.objects.get(pk=marked).protocol == shown(taken, "protocol")
    assert send(fields).text == taken.text  # a repeat is never held


def test_a_proof_of_work_saves_the_wait_and_pays_for_one_report(flooded):
    form = Client().get(ADDRESS)
    assert 'data-bits="16"' in form.text
    fields = filled(**hidden(form))
    fields["proof"] = prove(fields["ticket"], 16)

    assert send(fields).status_code == 200
    again = send(fields | {"text": THREAT})
    assert again.status_code == 429
    ticket = hidden(again)["ticket"]
    assert send(filled(text=THREAT, ticket=ticket, proof=prove(ticket, 16))).status_code == 200
    assert send(filled(ticket="0" * 32, proof="1")).status_code == 429


def test_a_turn_is_for_one_ticket_and_one_report_and_expires(flooded, later):
    first, second = hidden(send(filled())), hidden(send(filled()))
    later(15)
    assert send(filled(turn=first["turn"])).status_code == 429
    assert send(filled(**first | {"turn": first["turn"] + "x"})).status_code == 429
    assert send(filled(**first)).status_code == 200
    assert send(filled(text=THREAT, **first)).status_code == 429
    later(floods.TURN_SECONDS)
    for _ in range(40):
        floods.count("others")
    assert send(filled(**second)).status_code == 429


def test_the_cost_rises_to_a_ceiling_for_the_flooding_address_alone_and_passes(portal, later):
    for _ in range(5000):
        floods.count("flooder")
    assert (floods.cost_for("flooder"), floods.cost_for("neighbour")) == ((19, 60), (16, 15))
    later(120)
    assert floods.cost_for("neighbour") is None
    later(6000)
    assert floods.cost_for("flooder") is None


def test_one_address_does_not_slow_another(flooded):
    assert send(filled(), REMOTE_ADDR="203.0.113.8").status_code == 200


@pytest.mark.parametrize(
    ("header", "first", "second", "same"),
    [
        ("", "203.0.113.1", "203.0.113.2", True),
        ("X-Forwarded-For", "203.0.113.1", "203.0.113.2", False),
        ("X-Forwarded-For", "192.0.2.1, 203.0.113.1", "192.0.2.2, 203.0.113.1:5000", True),
        ("X-Forwarded-For", "2001:db8::1", "[2001:db8::2]:443", True),
        ("X-Forwarded-For", "2001:db8:0:1::1", "2001:db8:0:2::1", False),
        ("X-Forwarded-For", "::ffff:203.0.113.1", "::ffff:203.0.113.2", False),
        ("X-Forwarded-For", "nonsense", "", True),
    ],
)
def test_only_the_named_headers_last_entry_tells_visitors_apart(settings, header, first, second, same):
    settings.TRIAGEM_PROXY_HEADER = header
    keys = {rates.client_of(RequestFactory().get("/", HTTP_X_FORWARDED_FOR=each)) for each in (first, second)}
    assert (len(keys) == 1) == same


def test_counts_take_bounded_memory(monkeypatch):
    monkeypatch.setattr(rates, "MAX_KEYS", 2)
    rate = rates.Rate(1, seconds=60)
    for key in "abac":
        rate.add(key)
    assert [rate.load(key) > 1 for key in "abc"] == [True, False, True]


def test_each_threat_alerts_at_once_and_their_mail_is_gathered(
    portal, prosecutor, make_petition, later, settings, mailoutbox
):
    def threaten(times):
        for number in range(times):
            send(filled(text=THREAT), REMOTE_ADDR=f"203.0.113.{number}")
            alerts.mail_alerts()
            later(1)

    settings.MAIL_IS_SET_UP = True
    threaten(12)
    assert (alerts.unanswered(prosecutor).count(), len(mailoutbox)) == (12, alerts.FLOOD_ALERTS)
    later(60)
    alerts.mail_alerts()
    assert [message.body[:2] for message in mailoutbox[alerts.FLOOD_ALERTS :]] == ["7 "]

    threaten(2)
    make_petition(urgent=True)  # someone is at the counter
    alerts.mail_alerts()
    assert [message.body[:2] for message in mailoutbox[alerts.FLOOD_ALERTS :]] == ["7 ", "3 "]

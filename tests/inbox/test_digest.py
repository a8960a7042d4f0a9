from datetime import timedelta

import pytest
from django.utils import timezone

from petitions.inbox.digest import send_digests
from petitions.inbox.models import Digest
from petitions.office.models import Office, Role, User


@pytest.fixture(autouse=True)
def mail_is_due(office, settings):
    settings.MAIL_IS_SET_UP = True
    Office.objects.update(digest_hour=0)


def test_it_carries_counts_only_and_goes_once_a_day(
    make_petition, prosecutor, administrator, mailoutbox, settings
):
    make_petition(name="Zuleica Braga", urgent=True)
    make_petition(received=timezone.now() - timedelta(days=31))
    send_digests()
    send_digests()
    [message] = mailoutbox
    assert message.to == [prosecutor.email]
    assert message.body == f"Urgentes: 1\nVencidos: 1\nPara validar: 2\n\n{settings.TRIAGEM_URL}/\n"
    Digest.objects.update(day=timezone.localdate() - timedelta(days=1))
    send_digests()
    assert len(mailoutbox) == 2


def test_the_substitute_gets_it_in_place_of_the_absent_prosecutor(
    make_petition, prosecutor, make_user, mailoutbox
):
    substitute = make_user(Role.PROSECUTOR, units=[])
    User.objects.filter(pk=prosecutor.pk).update(substitute=substitute, absent_until=timezone.localdate())
    make_petition()
    send_digests()
    assert [message.to for message in mailoutbox] == [[substitute.email]]


def test_a_managers_count_includes_secret_petitions(make_petition, manager, mailoutbox):
    for secret in (True, False):
        make_petition(secret=secret, received=timezone.now() - timedelta(days=31))
    send_digests()
    assert mailoutbox[0].body.startswith("Vencidos em todas as unidades: 2\n")


def test_it_waits_for_the_offices_hour(make_petition, prosecutor, mailoutbox):
    Office.objects.update(digest_hour=24)
    make_petition()
    send_digests()
    assert mailoutbox == []


def test_a_message_that_fails_is_sent_later(make_petition, prosecutor, mailoutbox, monkeypatch, time_machine):
    def refuse(*args):
        raise ConnectionRefusedError

    make_petition()
    with monkeypatch.context() as patch:
        patch.setattr("django.core.mail.backends.locmem.EmailBackend.send_messages", refuse)
        send_digests()
    send_digests()
    assert mailoutbox == []
    time_machine.move_to(timezone.now() + timedelta(minutes=1))
    send_digests()
    assert len(mailoutbox) == 1

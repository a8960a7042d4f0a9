from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from petitions.records import history
from petitions.records.models import Identity


def test_a_note_sent_twice_is_one_but_the_same_words_later_are_another(make_petition, clerk, monkeypatch):
    petition, tomorrow = make_petition(), timezone.now() + timedelta(days=1)
    for _ in range(2):
        history.add_note(clerk, petition.pk, "Liguei e ninguém atendeu.\x00")
    assert petition.notes.count() == 1

    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    history.add_note(clerk, petition.pk, "Liguei e ninguém atendeu.")
    assert petition.notes.count() == 2


@pytest.mark.parametrize("page", ["petition", "review"])
def test_a_note_does_not_show_a_withheld_identity(page, make_petition, clerk, prosecutor, client_for):
    petition = make_petition(identity=Identity.WITHHELD, name="Zuleica Prado")
    history.add_note(clerk, petition.pk, "Zuleica voltou com fotos.")

    assert "••••••• voltou com fotos." in client_for(prosecutor).get(reverse(page, args=[petition.pk])).text

"""A page that stayed open while its petition, or its reader, moved on."""

import pytest
from django.http import Http404
from django.urls import reverse

from petitions.office.models import User
from petitions.records.models import Petition, State
from petitions.review import decisions, labelling

HTMX = {"HX-Request": "true"}


def test_receiving_a_recalled_petition_says_what_may_have_happened(forwarded, prosecutor, receiver, client_for):
    decisions.undo(prosecutor, forwarded.pk, labelling.standing(forwarded).pk)

    response = client_for(receiver).post(reverse("act", args=[forwarded.pk, "receive"]), headers=HTMX)

    assert response.status_code == 404
    assert "não está mais ao seu alcance" in response.text


def test_whoever_has_left_the_unit_can_neither_undo_nor_read(forwarded, prosecutor, client_for):
    decision = labelling.standing(forwarded)
    prosecutor.units.clear()
    with pytest.raises(Http404):
        decisions.undo(User.objects.get(pk=prosecutor.pk), forwarded.pk, decision.pk)
    assert Petition.objects.get().state == State.FORWARDED

    decisions.undo(prosecutor, forwarded.pk, decision.pk)  # while still of the unit
    again = client_for(prosecutor).post(reverse("undo", args=[forwarded.pk, decision.pk]), headers=HTMX)
    assert forwarded.text not in again.text

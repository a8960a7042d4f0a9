from django.urls import reverse

from petitions.inbox import receiving
from petitions.records.models import State


def test_a_hand_off_is_undone_from_the_petitions_page(rule, make_petition, decide, clerk, client_for):
    rule("Defensoria", outside=True)
    decide(petition := make_petition())
    client, undo = client_for(clerk), reverse("act", args=[petition.pk, "undo-hand-off"])
    assert undo not in client.get(petition.get_absolute_url()).text

    receiving.record_hand_off(clerk, petition.pk)
    assert undo in client.get(petition.get_absolute_url()).text
    client.post(undo, {"reason": "Engano."})

    petition.refresh_from_db()
    assert petition.state == State.FORWARDED

import pytest

from petitions.office.models import Role, Unit
from petitions.records.models import Petition, Source
from petitions.review.models import Decision
from petitions.routing.models import Rule


@pytest.fixture
def receiver(api_for, other_unit):
    Rule.objects.create(area_id="HEA", unit=other_unit)
    return api_for(Role.PROSECUTOR, units=[other_unit])


def act(api, petition, step, **body):
    return api.post(f"petitions/{petition.pk}/{step}/", body)


def decide(api, petition, **body):
    return act(api, petition, "decide", revision=Petition.objects.get(pk=petition.pk).revision, **body).json()


def test_a_decision_forwards_and_the_destination_takes_over(api, receiver, make_petition, give_suggestion):
    petition = make_petition()
    shown = give_suggestion(petition)

    decided = decide(api, petition, area="HEA", secondary_areas=["ELD"], suggestion=shown.pk)

    assert (decided["state"], decided["destination"]) == ("forwarded", receiver.account.unit_ids[0])
    assert Decision.objects.get(pk=decided["decision"]).shown_suggestion == shown
    assert act(receiver, petition, "acknowledge").json()["state"] == "received"
    assert act(api, petition, "undo", decision=decided["decision"]).status_code == 409


def test_undo_and_return_put_it_back_in_the_queue(api, receiver, make_petition):
    petition = make_petition()
    decision = decide(api, petition, area="HEA")["decision"]
    assert act(api, petition, "undo", decision=decision).json()["state"] == "waiting"

    decide(api, petition, area="HEA")
    returned = act(receiver, petition, "return", reason="É de outra área.", area="CON").json()
    assert (returned["state"], returned["area"]) == ("waiting", "CON")


def test_a_repeat_is_harmless_and_a_rival_is_told(api, api_for, make_petition):
    petition = make_petition()
    first, again = (act(api, petition, "decide", revision=0, outcome="guidance") for _ in range(2))
    rival = act(api_for(Role.PROSECUTOR), petition, "decide", revision=0, area="CON")

    assert first.json() == again.json() and first.json()["state"] == "closed"
    assert rival.status_code == 409 and api.account.name in rival.json()["detail"]
    assert Decision.objects.count() == 1


def test_a_blind_decision_waits_for_its_destination_to_be_confirmed(api, receiver, make_petition, other_unit):
    petition = make_petition(blind=True)

    assert decide(api, petition, area="HEA")["destination_to_confirm"] == other_unit.pk
    assert act(api, petition, "confirm").json()["destination"] == other_unit.pk
    assert Decision.objects.get().source == Source.BLIND


def test_forwarding_by_hand_to_an_outside_body(api, make_petition):
    petition, body = make_petition(), Unit.objects.create(name="Defensoria Pública", outside=True)
    assert act(api, petition, "forward", unit=body.pk, reason="Caso individual.").status_code == 422
    decide(api, petition, area="FAM")

    assert act(api, petition, "forward", unit=body.pk, reason="Caso individual.").json()["state"] == "forwarded"
    assert act(api, petition, "hand-off").json()["state"] == "referred"


def test_another_unit_can_take_no_step(receiver, make_petition, other_unit):
    petition = make_petition()
    body = {"revision": 0, "area": "HEA", "decision": 1, "unit": other_unit.pk, "reason": "Porque sim."}
    for step in ("decide", "undo", "confirm", "forward", "acknowledge", "return", "hand-off"):
        assert act(receiver, petition, step, **body).status_code == 404, step


def test_an_unknown_place_is_reported_and_can_be_given_before_deciding(api, make_petition, places, rule, unit):
    Unit.objects.filter(pk=unit.pk).update(municipality="Maringá")
    there, petition = rule("Geral de Londrina", "Londrina"), make_petition()

    def place():
        read = api.get(f"petitions/{petition.pk}/").json()
        return read["municipality"], read["assumed_comarca"]

    assert place() == ("", "Maringá")
    assert act(api, petition, "correct", revision=0, municipality="londrina").json()["revision"] == 1
    assert act(api, petition, "correct", revision=0, municipality="Maringá").status_code == 409
    assert place() == ("Londrina", None)
    assert decide(api, petition, area="HEA")["destination"] == there.pk
    assert act(api, petition, "correct", revision=2, municipality="Maringá").status_code == 409

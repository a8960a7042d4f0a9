import random
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from petitions.automation import rules, thresholds
from petitions.automation.forwarding import forward_automatically
from petitions.automation.models import AutoRule
from petitions.automation.thresholds import Answer
from petitions.inbox import receiving
from petitions.learning.models import HeldOutPrediction, Report
from petitions.lib.errors import Refusal
from petitions.ml.labels import Share
from petitions.office.models import Area, Office, Role, Unit
from petitions.records.models import Petition, Source, State
from petitions.review import claims, decisions, labelling
from petitions.routing.models import Rule
from petitions.suggestions.models import ModelVersion, Serving, Suggestion
from petitions.suggestions.serving import serve


@pytest.fixture
def serve_tested(load_history):
    """Serve a version that was right 40 times when it was sure of HEA, and wrong 20 times when it was not."""
    petitions = load_history([(f"relato {n}", "HEA" if n < 40 else "CON") for n in range(60)])

    def serve_one(source=Source.IMPORTED_REVIEWED, sure=0.93):
        report = Report.objects.create(version=ModelVersion.objects.create(labels=["HEA", "CON"]))
        common = {"report": report, "source": source, "answer": "HEA"}
        HeldOutPrediction.objects.bulk_create(
            HeldOutPrediction(
                petition=p, label=p.area_id, confidence=sure if p.area_id == "HEA" else 0.75, **common
            )
            for p in petitions
        )
        serve(report.version)

    return serve_one


@pytest.fixture
def turn_on(administrator, other_unit):
    Office.objects.update(blind_percent=5)
    Rule.objects.create(unit=other_unit)
    return lambda target=0.85, area="HEA": rules.turn_on(administrator, Area.objects.get(pk=area), target)


@pytest.fixture
def rule(serve_tested, turn_on):
    serve_tested()
    return turn_on()


@pytest.fixture
def arrive(make_petition):
    """Register a petition, answer it as the workers would, and let the sweeper look."""

    def petition(*args, probability=0.9, area="HEA", abstain=False, before=None, **fields):
        state = {"screened": True, "scored": True, "blind": False} | fields
        petition = make_petition(*args)
        petition.change(**state)
        Suggestion.objects.create(
            petition=petition,
            version=Serving.get().version,
            text_checksum=Suggestion.checksum(petition.text),
            prediction={"abstain": abstain, "suggestions": [{"label": area, "probability": probability}]},
        )
        if before:
            before(petition)
        forward_automatically()
        petition.refresh_from_db()
        return petition

    return petition


def test_the_bound_holds_though_the_threshold_is_chosen():
    """The model is right 88% of the time whatever it claims, so a target of 90% must nearly always be refused."""
    draw = random.Random(0)

    def answers():
        return [Answer("A", draw.uniform(0.5, 1), "A" if draw.random() < 0.88 else "B") for _ in range(400)]

    assert sum(thresholds.derive(answers(), "A", 0.9).is_met for _ in range(100)) <= 5
    assert sum(thresholds.derive(answers(), "A", 0.8).is_met for _ in range(20)) >= 17


def test_it_takes_the_lowest_threshold_that_meets_the_target(rule):
    derivation = thresholds.derive(thresholds.evidence(Serving.get()), "HEA", 0.85)
    assert (rule.threshold, derivation.precision.total, derivation.spared) == (0.8, 40, 40 / 60)


def test_it_refuses_without_enough_independent_evidence(serve_tested, turn_on):
    serve_tested(Source.SEEN)
    with pytest.raises(Refusal, match="evidência"):
        turn_on()
    serve_tested()
    for target, area, reason in [(0.95, "HEA", "evidência"), (0.85, "CON", "evidência"), (0.85, "DOM", "nunca")]:
        with pytest.raises(Refusal, match=reason):
            turn_on(target, area)


def test_it_is_off_until_turned_on_and_leaves_the_backlog(serve_tested, turn_on, arrive):
    serve_tested()
    earlier = arrive()
    turn_on()
    assert arrive().state == State.FORWARDED
    earlier.refresh_from_db()
    assert earlier.state == State.WAITING


def test_a_text_with_several_matters_waits_for_a_prosecutor(rule, arrive):
    def notice_parts(petition):
        stored = Suggestion._base_manager.filter(petition=petition)
        stored.update(prediction=stored.get().prediction | {"parts": [{"label": "EDU", "spans": [[0, 9]]}]})

    assert (arrive(before=notice_parts).state, arrive().state) == (State.WAITING, State.FORWARDED)


def test_a_forwarding_is_recorded_and_can_be_taken_back(rule, arrive, other_unit, prosecutor):
    petition = arrive()
    decision = labelling.current_decision(petition)
    assert (petition.destination, petition.source, decision.user) == (other_unit, Source.AUTOMATIC, None)
    assert decision.shown_suggestion.version == rule.version
    decisions.undo(prosecutor, petition.pk, decision.pk).change(scored=True)
    forward_automatically()
    petition.refresh_from_db()
    assert petition.state == State.WAITING


@pytest.mark.parametrize(
    "fields",
    [
        {"probability": 0.79},
        {"area": "CON"},
        {"abstain": True},
        {"urgent": True},
        {"secret": True},
        {"screened": False},
        {"blind": True},
        {"clerk_area_id": "ELD"},
        {"before": lambda petition: petition.change(text="Outro relato, depois de corrigido.")},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_what_it_leaves_to_a_prosecutor(rule, arrive, fields):
    assert arrive(**fields).state == State.WAITING


def test_it_leaves_what_a_prosecutor_is_reading(rule, arrive, prosecutor):
    assert arrive(before=lambda petition: claims.claim(prosecutor, petition)).state == State.WAITING


def test_it_never_ends_a_petitions_triage(rule, arrive, unit, other_unit):
    other_unit.outside = True
    other_unit.save()
    assert arrive().state == State.WAITING
    Rule.objects.update(unit=unit)
    assert arrive().state == State.WAITING
    Rule.objects.all().delete()
    assert arrive().state == State.WAITING


def test_each_model_gets_its_own_threshold_or_none(rule, serve_tested, arrive):
    serve_tested(Source.SEEN)
    assert arrive(probability=0.99).state == State.WAITING
    serve_tested(sure=0.75)
    assert arrive(probability=0.99).state == State.WAITING
    serve_tested()
    assert arrive().state == State.FORWARDED
    serve(Serving.get().version, member="lstm")
    forward_automatically()
    assert AutoRule.objects.get().threshold is None


def test_it_stops_when_the_audits_fall_short(rule, arrive, decide):
    for area in ["HEA"] * 6 + ["CON"]:
        decide(arrive(blind=True), area)
    assert arrive().state == State.FORWARDED
    for _ in range(4):
        decide(arrive(blind=True), "CON")
    assert arrive().state == State.WAITING
    assert AutoRule.objects.get().stopped == AutoRule.Stop.AUDITS


def test_a_stopped_area_is_on_the_home_page_and_keeps_its_record(
    rule, arrive, decide, turn_on, serve_tested, receiver, administrator, manager, client_for
):
    decide(arrive(blind=True), "HEA")
    for petition in [arrive() for _ in range(3)]:
        receiving.return_to_sender(receiver, petition.pk, "Não é de saúde.")
    forward_automatically()
    for user in (administrator, manager):
        assert "parou" in client_for(user).get("/").text

    rules.turn_off(administrator, rule.area)
    with pytest.raises(Refusal, match="abaixo da meta"):
        turn_on()
    serve_tested()
    assert rules.record_of(turn_on()) == rules.TrackRecord(forwarded=3, audits=Share(1, 1))
    assert arrive().state == State.FORWARDED
    assert "parou" not in client_for(manager).get("/").text


def test_it_pauses_when_its_evidence_is_removed(rule, arrive, manager, client_for):
    assert arrive().state == State.FORWARDED
    Petition.objects.filter(state=State.HISTORY).delete()
    assert arrive().state == State.WAITING
    assert "parou" in client_for(manager).get("/").text


def test_it_resumes_once_the_test_set_of_a_new_model_has_been_screened(rule, serve_tested, arrive):
    history = Petition.objects.filter(state=State.HISTORY)
    history.update(secret=True, secret_reason="unscreened", screened=False)
    serve_tested()
    assert arrive().state == State.WAITING
    history.update(secret=False, secret_reason="", screened=True)
    assert arrive().state == State.FORWARDED


def test_it_is_not_on_without_a_route_to_another_unit(rule, turn_on, other_unit, administrator, client_for):
    outside = Unit.objects.create(name="Ouvidoria do SUS", outside=True)
    Rule.objects.create(area_id="HEA", unit=outside)
    page = client_for(administrator).get("/modelos/automatico/").text
    assert "Nenhuma regra" in page and "Ligado desde" not in page
    with pytest.raises(Refusal, match="Nenhuma regra"):
        turn_on()
    Rule.objects.create(area_id="HEA", comarca="Lapa", unit=other_unit)
    assert rules.obstacle(turn_on()) == ""


def test_it_stops_when_the_units_send_petitions_back(rule, arrive, make_user, other_unit):
    receiver = make_user(Role.PROSECUTOR, units=[other_unit])
    for petition in [arrive() for _ in range(4)][:3]:
        receiving.return_to_sender(receiver, petition.pk, "Não é de saúde.")
    assert arrive().state == State.WAITING
    assert AutoRule.objects.get().stopped == AutoRule.Stop.RETURNS


def test_it_stops_when_nobody_audits(rule, arrive):
    assert all(arrive().state == State.FORWARDED for _ in range(10))
    Office.objects.update(blind_percent=100)
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert arrive().state == State.WAITING
    assert AutoRule.objects.get().stopped == AutoRule.Stop.UNAUDITED


def test_the_page_shows_the_share_spared_and_turns_it_on(serve_tested, turn_on, administrator, client_for):
    serve_tested()
    client = client_for(administrator)
    assert "66,7%" not in client.get("/modelos/automatico/").text
    assert "66,7%" in client.get("/modelos/automatico/?target=85").text
    assert client.get("/modelos/automatico/?target=muito").status_code == 200
    assert (
        "Ligado desde"
        in client.post("/modelos/automatico/ligar/", {"area": "HEA", "target": 85}, follow=True).text
    )
    client.post("/modelos/automatico/desligar/", {"area": "HEA"})
    assert not AutoRule.objects.exists()


@pytest.mark.parametrize(
    ("municipality", "text", "state"),
    [
        ("", "O posto do bairro está sem remédio.", State.FORWARDED),
        ("", "O posto de Paiçandu está sem remédio.", State.FORWARDED),  # the desk's own comarca
        ("", "O posto de Londrina está sem remédio.", State.WAITING),
        ("", "O posto está sem remédio.\n\nLondrina, 3 de maio de 2026", State.WAITING),
        ("", "O posto está sem remédio em Joinville/SC.", State.WAITING),
        ("Maringá", "O posto de Londrina está sem remédio.", State.WAITING),
        ("Maringá", "Nasci em Londrina, e o posto está sem remédio.", State.FORWARDED),
    ],
)
def test_a_text_that_leads_to_another_comarca_is_left_to_a_prosecutor(
    rule, arrive, places, unit, municipality, text, state
):
    Unit.objects.filter(pk=unit.pk).update(municipality="Maringá")
    Rule.objects.create(comarca="Maringá", area_id="HEA", unit=Unit.objects.create(name="Saúde de Maringá"))
    assert arrive(text, municipality=municipality).state == state

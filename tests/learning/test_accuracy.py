import random

from petitions.learning.evaluation import accuracy, drift
from petitions.learning.models import Report
from petitions.ml.labels import Drift, Share, find_drift
from petitions.review import decisions
from petitions.suggestions.models import Serving


def test_only_blind_decisions_give_accuracy(make_petition, give_suggestion, decide):
    for clerks, decided, blind in [
        ("HEA", "HEA", True),
        ("ELD", "ELD", True),
        (None, "LAB", True),
        ("HEA", "HEA", False),
        ("HEA", "HEA", False),
        ("HEA", "CON", False),
    ]:
        give_suggestion(petition := make_petition(clerk_area_id=clerks, blind=blind))
        decide(petition, decided)
    assert accuracy.blind_accuracy() == accuracy.BlindAccuracy(
        model=Share(1, 3), top5=Share(2, 3), clerks=Share(2, 2), model_beside_clerks=Share(1, 2)
    )
    assert accuracy.agreement() == Share(2, 3)


def test_an_answer_given_after_the_decision_does_not_count(make_petition, give_suggestion, decide):
    give_suggestion(petition := make_petition(blind=True), labels=["CON"])
    decide(petition, "HEA")
    give_suggestion(petition, labels=["HEA"])
    assert accuracy.blind_accuracy().model == Share(0, 1)


def test_an_undone_blind_decision_drops_out_for_good(make_petition, give_suggestion, decide, prosecutor):
    give_suggestion(petition := make_petition(blind=True))
    decisions.undo(prosecutor, petition.pk, decide(petition, "CON").pk)
    decide(petition, "HEA")
    assert accuracy.blind_accuracy().model.total == 0


def test_whoever_registered_a_petition_cannot_review_it_blind(make_petition, give_suggestion, decide, prosecutor):
    give_suggestion(petition := make_petition(by=prosecutor, blind=True))
    decide(petition, "HEA")
    assert accuracy.blind_accuracy().model.total == 0


def said(seed, weights, top=1.0):
    draw = random.Random(seed)
    return [(draw.choices(["FAM", "HEA", "ELD"], weights)[0], draw.uniform(0.4, top)) for _ in range(300)]


def test_drift_is_told_from_chance():
    before = said(0, [5, 3, 1])
    assert all(find_drift(before, said(seed, [5, 3, 1])) == Drift([], None) for seed in range(1, 30))
    assert find_drift(before, said(1, [3, 2, 4])).mix[0].label == "ELD"
    assert find_drift(before, said(1, [5, 3, 1], top=0.8)).confidence.now < 0.65


def test_an_untested_model_is_held_against_its_first_days(make_petition, give_suggestion, monkeypatch):
    monkeypatch.setattr(drift, "MIN_SAMPLE", 10)
    petition = make_petition()
    for _ in range(20):
        give_suggestion(petition, labels=["FAM"])
    report = Report.objects.create(version=Serving.get().version)
    assert drift.of(report) is None
    for _ in range(15):
        give_suggestion(petition, labels=["HEA"])
    assert {(change.label, change.now) for change in drift.of(report).mix} == {("FAM", 0), ("HEA", 1)}

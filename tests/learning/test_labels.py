import pytest

from classifier.corrections import HEAVY
from petitions.learning import labels
from petitions.learning.models import CLERK
from petitions.learning.training import examples
from petitions.office.actors import OPERATOR
from petitions.office.models import Area
from petitions.records.models import Outcome, Source
from petitions.review import decisions, labelling


def given():
    return [(label.area, label.source) for label in labels.current()]


def test_a_suggestion_is_not_a_label(make_petition, give_suggestion):
    give_suggestion(make_petition())
    assert given() == []


def test_a_prosecutor_outranks_the_clerk_until_the_decision_is_undone(make_petition, decide, prosecutor):
    petition = make_petition(clerk_area_id="HEA")
    assert given() == [("HEA", CLERK)]
    decision = decide(petition, "CON")
    assert given() == [("CON", Source.SEEN)]
    decisions.undo(prosecutor, petition.pk, decision.pk)
    assert given() == [("HEA", CLERK)]


def test_a_way_out_takes_the_clerks_label_with_it(make_petition, prosecutor):
    petition = make_petition(clerk_area_id="HEA")
    decisions.decide(prosecutor, petition.pk, 0, labelling.Choice(outcome=Outcome.NOT_OURS))
    assert given() == []


def test_an_automatic_decision_is_not_a_label(make_petition):
    labelling.record(OPERATOR, make_petition(), labelling.Choice(Area.objects.get(pk="HEA")), Source.AUTOMATIC)
    assert given() == []


def test_a_petition_is_not_learned_before_its_blind_review(make_petition, decide, prosecutor):
    petition = make_petition(clerk_area_id="HEA", blind=True)
    assert given() == []
    decide(petition, "CON")
    assert given() == [("CON", Source.BLIND)]
    labelling.record(prosecutor, petition, labelling.Choice(Area.objects.get(pk="CIV")), Source.RECEIVER)
    assert given() == [("CIV", Source.BLIND)]


def test_redacted_petitions_and_retired_areas_drop_out_and_merged_areas_follow(load_history):
    redacted, *_ = load_history([("um", "HEA"), ("dois", "ELE"), ("três", "DIS")], reviewed=False)
    redacted.change(redacted=True)
    Area.objects.filter(pk="ELE").update(retired=True)
    Area.objects.filter(pk="DIS").update(retired=True, merged_into="HUM")
    assert given() == [("HUM", Source.IMPORTED)]


def test_an_unchecked_label_weighs_less_than_a_prosecutors(make_petition, decide):
    make_petition(clerk_area_id="HEA")
    decide(make_petition(), "HEA")
    clerks, prosecutors = examples.from_office(labels.current())
    assert (clerks.weight, prosecutors.weight) == (0.5, 10)


def test_no_unchecked_label_is_heavy_enough_to_be_enforced_as_a_correction(make_petition, load_history):
    make_petition(clerk_area_id="HEA")
    load_history([("relato", "EDU")], reviewed=False)
    assert [example.weight < HEAVY for example in examples.from_office(labels.current())] == [True, True]


@pytest.mark.parametrize(("count", "weights"), [(0, {1}), (75, {0.5}), (150, set())])
def test_starter_examples_give_way_area_by_area(load_history, count, weights):
    load_history([(f"relato {n}", "HEA") for n in range(count)])
    remaining = examples.from_starter(labels.current())
    assert {example.weight for example in remaining if example.label == "HEA"} == weights
    assert {example.weight for example in remaining if example.label == "EDU"} == {1}


def test_one_added_area_keeps_the_starter_and_a_list_of_ones_own_ends_it(load_history, own_rows):
    load_history([(text, "saude") for text, _ in own_rows[:40]])
    assert examples.from_starter(labels.current())
    load_history(own_rows[40:50])
    assert examples.from_starter(labels.current()) == []


def test_a_covered_passage_is_not_learned(make_petition):
    make_petition("O vizinho Zebedeu queima lixo toda noite.", clerk_area_id="ENV").change(covered=["Zebedeu"])
    (label,) = labels.current()
    assert "queima lixo" in label.text and "Zebedeu" not in label.text

import random
from datetime import UTC, datetime, timedelta

import pytest

from petitions.learning.holdout import Past, split
from petitions.learning.labels import Label
from petitions.learning.models import Origin


def make(count, origin, first=0):
    def text(number):
        draw = random.Random(number)
        return " ".join(f"w{draw.randrange(5000)}" for _ in range(30))

    start = datetime(2026, 1, 1, tzinfo=UTC)
    return [Label(n, text(n), "HEA", origin, start + timedelta(hours=n)) for n in range(first, first + count)]


def copy_of(label, number):
    return Label(number, f"{label.text.upper()} Obrigado!", "EDU", Origin.IMPORTED, label.given)


def test_the_first_labels_are_all_learned():
    labels = make(19, Origin.BLIND)
    assert split(labels, Past()).training == labels


@pytest.mark.parametrize(("count", "fewest", "most"), [(50, 4, 15), (5000, 430, 570)])
def test_a_part_is_held_out_but_never_the_latest(count, fewest, most):
    labels = make(count, Origin.SEEN)
    parts = split(labels, Past())
    assert fewest <= len(parts.held_out) <= most
    assert set(parts.training) == set(labels) - set(parts.held_out) >= set(labels[-10:])


def test_enough_blind_labels_make_the_whole_test():
    blind = make(120, Origin.BLIND)
    assert split(blind + make(1000, Origin.SEEN, 120), Past()).held_out == blind


def test_an_office_that_reviews_everything_blind_still_trains():
    assert len(split(make(300, Origin.BLIND), Past()).training) > 170


def test_what_the_live_model_learned_is_never_a_test():
    labels = make(400, Origin.REVIEWED)
    learned = set(range(0, 400, 2))
    held_out = split(labels, Past(learned)).held_out
    assert held_out
    assert not learned & {label.petition_id for label in held_out}


def test_near_duplicates_stay_on_one_side():
    blind, rest = make(120, Origin.BLIND), make(500, Origin.SEEN, 120)
    new, learned = copy_of(blind[0], 1000), copy_of(blind[1], 1001)
    campaign = [copy_of(blind[3], 2000 + n) for n in range(10)]
    parts = split([*blind, *rest, new, learned, *campaign], Past({1001}, forgotten=[blind[2].text]))
    assert parts.held_out == [blind[0], *blind[4:]]
    assert set(parts.training) == {*blind[1:4], *rest, learned, *campaign}


def test_a_large_batch_does_not_crowd_out_the_live_models_test():
    old = make(300, Origin.SEEN)
    first = split(old, Past())
    past = Past(*({label.petition_id for label in part} for part in (first.training, first.held_out)))
    second = split(old + make(2000, Origin.REVIEWED, 300), past)
    assert second.witnesses == first.held_out
    assert not set(second.witnesses) & {*second.training, *second.held_out}

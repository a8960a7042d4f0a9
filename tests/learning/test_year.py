"""A small version of benchmarks/year.py, on the starter's model-written texts."""

import random

import pytest

from benchmarks.replay import Replay
from petitions.suggestions.models import Serving

pytestmark = [pytest.mark.once, pytest.mark.slow]

# One area is twice the others' size, to gather the evidence for automatic forwarding in so short a year.
AREAS = {"work": ("LAB", "SOC"), "school": ("EDU",), "nature": ("ENV",)}


@pytest.fixture
def rows(db, texts):
    rows = [(text, area) for area, codes in AREAS.items() for code in codes for text in texts[code][:110]]
    random.Random(0).shuffle(rows)
    return rows


def replay(office, rows, months):
    office.import_history(rows[:8])
    office.retrain()
    played = []
    for start in range(8, 8 + 70 * months, 70):
        played.append(office.month(rows[start : start + 70]))
        office.retrain()
    return played


def test_careful_reviewers_improve_the_model_and_poison_is_kept_out(rows):
    with Replay(AREAS, careful=True, blind=50, target=0.7, seed=0) as office:
        first, *_, last = months = replay(office, rows, months=4)
        assert last.truth.value > first.truth.value + 0.05
        assert last.reported.low < last.truth.value < last.reported.high

        sent = sum(month.automatic.total for month in months)
        assert sent and sum(month.automatic.hits for month in months) >= 0.7 * sent

        live = Serving.get().version
        assert office.poison(rows[288:]).report.is_held_back
        assert Serving.get().version == live


def test_accepting_everything_raises_agreement_and_not_accuracy(rows):
    with Replay(AREAS, careful=False, blind=40, target=0.7, seed=0) as office:
        for month in replay(office, rows, months=2):
            assert month.agreement.value == 1
            assert month.reported.low < month.truth.value < month.reported.high < 1

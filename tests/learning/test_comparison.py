import random

import pytest

from petitions.learning.evaluation import comparison
from petitions.learning.evaluation.comparison import Case
from petitions.ml.labels import Share


def cases(area="CIV", *, both=0, lost=0, gained=0, neither=0, established=False):
    counts = {(True, True): both, (True, False): lost, (False, True): gained, (False, False): neither}
    return [Case(area, *hits, established) for hits, count in counts.items() for _ in range(count)]


def rules(cases, *, starter=False):
    found = comparison.objections(cases, {"DOM", "CHI", "ELD"}, live_is_starter=starter)
    return [objection["area"] or objection["rule"] for objection in found]


@pytest.mark.parametrize(
    ("held_out", "expected"),
    [
        ([], []),
        (cases(both=8, lost=1, neither=1), []),
        (cases(both=5, lost=3, neither=2), ["overall"]),
        (cases(both=2500, lost=103, gained=97, neither=300), []),
        (cases(both=2500, lost=120, gained=80, neither=300), ["overall"]),
        (cases(both=500, gained=50) + cases("DOM", both=30, lost=8), ["DOM"]),
        (cases(both=500, gained=50) + cases("DOM", both=30, lost=2, gained=1), []),
        (cases(both=20, gained=9) + cases("DOM", lost=3), ["DOM"]),
        (cases(gained=50) + [c for a in ("DOM", "CHI", "ELD") for c in cases(a, both=9, lost=2)], ["protected"]),
        (cases(gained=200) + cases(both=60, lost=25, established=True), ["established"]),
    ],
)
def test_verdicts(held_out, expected):
    assert rules(held_out) == expected


def test_the_starter_is_replaced_unless_the_candidate_is_clearly_worse():
    assert rules(cases(both=7, lost=2, neither=1), starter=True) == []
    assert rules(cases(both=3, lost=6, neither=1), starter=True) == ["overall"]


@pytest.mark.parametrize("size", [10, 100, 3000])
def test_an_equally_good_model_usually_passes(size):
    draw = random.Random(size)

    def case():
        differ, coin = draw.random() < 0.1, draw.random() < 0.5
        return Case(draw.choice(["DOM", "CIV", "FAM"]), not differ or coin, not differ or not coin)

    assert sum(not rules([case() for _ in range(size)]) for _ in range(100)) >= 75


def test_an_objection_is_put_in_words(db):
    (objection,) = comparison.objections(
        cases(gained=9) + cases("DOM", both=1, lost=4), {"DOM"}, live_is_starter=False
    )
    assert comparison.explain(objection) == (
        "Em Violência Doméstica, área protegida, ele identificou 1 de 5 atendimentos; "
        "o modelo em uso identificou 5."
    )


def test_intervals_are_clopper_and_pearsons():
    assert (Share(8, 10).low, Share(8, 10).high) == pytest.approx((0.4439, 0.9748), abs=1e-4)
    assert (Share(0, 0).value, Share(0, 0).low, Share(0, 0).high) == (None, 0, 1)
    assert Share(299, 299).lower_bound(alpha=0.05) > 0.99 > Share(298, 298).lower_bound(alpha=0.05)

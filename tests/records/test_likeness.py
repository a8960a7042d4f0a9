import pytest

from petitions.records.models import Petition
from petitions.records.search import likeness, sql
from petitions.records.search.terms import terms_in

TEXT = "A ponte de madeira sobre o riacho caiu com a enchente, e as crianças do sítio faltam às aulas."


@pytest.fixture(autouse=True)
def fresh_estimate():
    likeness._recent_up_to.cache_clear()


def test_a_retold_account_is_a_duplicate_and_one_on_the_same_subject_is_only_similar(make_petition):
    first = make_petition(TEXT)
    related = make_petition("A enchente levou a ponte de madeira do riacho.")
    make_petition("Falta remédio de pressão no posto de saúde.")

    assert likeness.near_duplicates(Petition.objects.all(), f"{TEXT} Socorro.") == [first]
    assert likeness.similar(Petition.objects.exclude(pk=first.pk), TEXT) == [related]


def test_only_the_latest_petitions_are_compared(make_petition, monkeypatch):
    monkeypatch.setattr(likeness, "RECENT", 1)
    monkeypatch.setattr(likeness, "STEP", 1)  # on Postgres, earlier tests leave the ids high enough to be rounded
    _, *latest = (make_petition(TEXT) for _ in range(3))

    assert likeness.near_duplicates(Petition.objects.all(), TEXT) == latest[::-1]


@pytest.mark.parametrize(
    ("groups", "matches"),
    [
        (["ponte zebra", "ponte riacho"], True),
        (["ponte zebra", "ponte"], True),
        (["ponte zebra riacho", "ponte girafa", "zebra riacho"], False),
    ],
)
def test_a_match_has_every_term_of_some_group(make_petition, groups, matches):
    make_petition(TEXT)
    found = sql.ids_matching([terms_in(group) for group in groups])
    assert Petition.objects.filter(pk__in=found).exists() == matches

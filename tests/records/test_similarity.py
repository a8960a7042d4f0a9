import pytest

from petitions.records import search
from petitions.records.models import Petition
from petitions.records.search import similarity, sql
from petitions.records.search.terms import terms_in

TEXT = "A ponte de madeira sobre o riacho caiu com a enchente, e as crianças do sítio faltam às aulas."


@pytest.mark.parametrize("ids", [(1, 2, 3), (2219, 2220, 2221), (1, 2, 1_000_000)], ids=str)
def test_a_retold_account_is_a_duplicate_and_one_on_the_same_subject_is_not(unit, ids):
    texts = [TEXT, "A enchente levou a ponte de madeira do riacho.", "Falta remédio de pressão no posto de saúde."]
    first, _, _ = stored = [
        Petition.objects.create(pk=pk, text=text, unit=unit) for pk, text in zip(ids, texts, strict=True)
    ]
    search.index(stored)

    assert similarity.near_duplicates(Petition.objects.all(), f"{TEXT} Socorro.") == [first]


def test_only_the_latest_petitions_are_compared(make_petition, monkeypatch):
    monkeypatch.setattr(similarity, "RECENT", 2)
    _, *latest = (make_petition(TEXT) for _ in range(3))

    assert similarity.near_duplicates(Petition.objects.all(), TEXT) == latest[::-1]


def test_a_petition_newer_than_the_estimate_is_found(make_petition, monkeypatch):
    monkeypatch.setattr(similarity, "SAMPLE", 2)
    stored = [make_petition(TEXT), make_petition(TEXT)]
    assert similarity.near_duplicates(Petition.objects.all(), TEXT) == stored[::-1]
    stored.append(make_petition(TEXT))
    assert similarity.near_duplicates(Petition.objects.all(), TEXT) == stored[::-1]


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

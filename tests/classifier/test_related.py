import numpy as np
import pytest

from benchmarks import related as benchmark
from classifier.details import Gazetteer
from classifier.related import ranking
from classifier.related.fingerprints import Report, fingerprints_of
from classifier.related.terms import SharedWords, terms_of
from classifier.text import masking

TOWNS = Gazetteer(["Colombo", "Guarapuava"])
OUTAGE = "Estamos sem água desde domingo e a Sanepar não dá prazo."


def scores(report, *others, encoder=None):
    first, *rest = fingerprints_of([report, *others], TOWNS, encoder)
    return ranking.Index(rest).compare(first).scores


def is_falling(values):
    return (np.diff(values) < 0).all()


def test_the_same_place_beats_none_which_beats_another():
    assert is_falling(
        scores(Report(OUTAGE, "Colombo"), *(Report(OUTAGE, town) for town in ("COLOMBO/PR", "", "Guarapuava")))
    )


def test_a_town_that_only_the_text_names_is_a_place_too():
    named = (Report(f"{OUTAGE} Moro em {town}.") for town in ("Colombo", "Guarapuava"))
    here, there = scores(Report(OUTAGE, "Colombo"), *named)
    assert here - there == pytest.approx(ranking.SAME_PLACE - ranking.OTHER_PLACE)


def test_time_weighs_gradually():
    assert is_falling(scores(Report(OUTAGE, day=0), *(Report(OUTAGE, day=day) for day in (0, None, 30, 400))))


def test_a_rare_name_links_and_a_water_company_or_a_kind_of_school_does_not():
    report = Report("Falta luz na Escola Municipal do Guaraituba, diz a Copel.", "Colombo")
    others = ["assaltos no guaraituba", "A conta da Copel subiu.", "Meu filho apanhou na Escola Municipal."]
    name, *generic = scores(report, *(Report(text, "Colombo") for text in others))
    assert name > max(generic) + 3


def test_months_later_a_shared_name_is_no_longer_likely_but_still_listed():
    other = "Falta vaga na creche do Jardim Ipuaçu."
    report = Report("a torneira secou aqui no ipuaçu", "Colombo", 0)
    soon, late = scores(report, Report(other, "Colombo", 20), Report(other, "Colombo", 200))
    assert ranking.POSSIBLE < late < ranking.LIKELY
    assert soon - late > 6


def test_a_precedent_decided_unlike_its_neighbours_gives_way_unless_it_is_much_closer():
    areas = ["ENV", *["HEA"] * 9]
    rest = [4 - n / 100 for n in range(9)]
    assert ranking.precedents([4.5, *rest], areas) == [1, 2, 3]
    assert ranking.precedents([7, *rest], areas) == [0, 1, 2]


def test_a_crowded_place_needs_more_evidence():
    pair = [Report("O semáforo da avenida está apagado.", "Colombo", 0), Report("Semáforo apagado.", "Colombo", 1)]
    quiet, other = fingerprints_of(pair, TOWNS, None), fingerprints_of([Report(OUTAGE, "Colombo", 0)], TOWNS, None)
    assert list(ranking.rank_earlier(quiet))[-1][0].is_likely
    assert not list(ranking.rank_earlier(other * 300 + quiet))[-1][0].is_likely


@pytest.mark.parametrize("text", ["", " • ", "水", "\ud800", "a" * 5000, "1 " * 3000])
def test_any_text_can_be_compared(text, encoder):
    assert np.isfinite(scores(Report(text), Report(text), Report(OUTAGE), encoder=encoder)).all()


def test_the_vectors_count_where_both_have_one(encoder):
    reports = [Report("de a o"), Report("de a o")]
    assert scores(*reports, encoder=encoder) > scores(*reports) + 1


def test_shared_words_are_quoted_from_the_open_text():
    text = "Sem água no Jardim Guaraituba, por causa da adutora."
    words = SharedWords(text, terms_of(text).tobytes())
    assert words.of(terms_of("as ADUTORAS do jardim guaraituba").tobytes()) == ["Jardim Guaraituba", "adutora"]


def test_words_alone_offer_an_earlier_report_for_most_later_ones():
    assert benchmark.events(benchmark.bundled("development"), None).offered >= 0.92


def test_a_text_is_searched_for_identifiers_once_within_the_block(monkeypatch):
    searched, find = [], masking.find_codes
    monkeypatch.setattr(masking, "find_codes", lambda text: searched.append(text) or find(text))
    text = "Meu CPF é 123.456.789-09."
    with masking.masking_once():
        assert masking.mask(text) == "Meu CPF é [CPF]."
        masking.blank(text)
    masking.blank(text)
    assert len(searched) == 2

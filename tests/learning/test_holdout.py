import random
from datetime import UTC, datetime, timedelta

import pytest

from petitions.learning.labels import Label
from petitions.learning.training.holdout import LiveModelData, split
from petitions.records.models import Source


def make(count, source, first=0):
    def text(number):
        draw = random.Random(number)
        return " ".join(f"w{draw.randrange(5000)}" for _ in range(30))

    start = datetime(2026, 1, 1, tzinfo=UTC)
    return [Label(n, text(n), "HEA", source, start + timedelta(hours=n)) for n in range(first, first + count)]


def copy_of(label, number):
    return Label(number, f"{label.text.upper()} Obrigado!", "EDU", Source.IMPORTED, label.given)


def test_the_first_labels_are_all_learned():
    labels = make(19, Source.BLIND)
    assert split(labels, LiveModelData()).training == labels


@pytest.mark.parametrize(("count", "fewest", "most"), [(50, 4, 15), (5000, 430, 570)])
def test_a_part_is_held_out_but_never_the_latest(count, fewest, most):
    labels = make(count, Source.SEEN)
    parts = split(labels, LiveModelData())
    assert fewest <= len(parts.held_out) <= most
    assert set(parts.training) == set(labels) - set(parts.held_out) >= set(labels[-10:])


def test_enough_blind_labels_make_the_whole_test():
    blind = make(120, Source.BLIND)
    assert split(blind + make(1000, Source.SEEN, 120), LiveModelData()).held_out == blind


def test_an_office_that_reviews_everything_blind_still_trains():
    assert len(split(make(300, Source.BLIND), LiveModelData()).training) > 170


def test_what_the_live_model_learned_is_never_a_test():
    labels = make(400, Source.IMPORTED_REVIEWED)
    learned = set(range(0, 400, 2))
    held_out = split(labels, LiveModelData(learned)).held_out
    assert held_out
    assert not learned & {label.petition_id for label in held_out}


def test_near_duplicates_stay_on_one_side():
    blind, rest = make(120, Source.BLIND), make(500, Source.SEEN, 120)
    new, learned = copy_of(blind[0], 1000), copy_of(blind[1], 1001)
    campaign = [copy_of(blind[3], 2000 + n) for n in range(10)]
    parts = split(
        [*blind, *rest, new, learned, *campaign], LiveModelData({1001}, unlabelled_texts=[blind[2].text])
    )
    assert parts.held_out == [blind[0], *blind[4:]]
    assert set(parts.training) == {*blind[1:4], *rest, learned, *campaign}


def test_copies_are_judged_by_their_matter():
    letter = (
        "CONSELHO TUTELAR DE MARINGÁ\nOfício nº 12/2026\nSenhor Promotor,\nCumprimentando-o cordialmente, "
        "encaminhamos a Vossa Excelência o relato abaixo, para conhecimento e providências cabíveis.\n{}\n"
        "Sem mais para o momento, renovamos protestos de elevada estima e distinta consideração.\nAtenciosamente,"
    )
    sick, hungry = "O hospital cancelou a cirurgia e falta remédio.", "Os alunos estão sem merenda há dois meses."
    given = datetime(2026, 1, 1, tzinfo=UTC)
    copy, other = (
        Label(n, letter.format(text), "HEA", Source.BLIND, given) for n, text in enumerate([sick, hungry])
    )
    learned = LiveModelData(unlabelled_texts=[sick, letter.format("O rio está cheio de esgoto da fábrica.")])

    held_out = split([copy, other, *make(20, Source.IMPORTED, 2)], learned).held_out

    assert other in held_out and copy not in held_out


def test_a_large_batch_does_not_crowd_out_the_live_models_test():
    old = make(300, Source.SEEN)
    first = split(old, LiveModelData())
    live_data = LiveModelData(
        *({label.petition_id for label in part} for part in (first.training, first.held_out))
    )
    second = split(old + make(2000, Source.IMPORTED_REVIEWED, 300), live_data)
    assert second.previous_test == first.held_out
    assert not set(second.previous_test) & {*second.training, *second.held_out}

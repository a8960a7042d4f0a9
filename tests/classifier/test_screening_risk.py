from functools import cache
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.screening import held_out
from classifier.screening.examples import cases
from classifier.screening.passages import MAX_WORDS, passages
from classifier.screening.risk import RiskModel
from petitions.jobs import heartbeats
from petitions.screening import risk as screening
from petitions.screening import tasks

ORDINARY = (
    "Venho pedir a segunda via da certidão de casamento, pois o cartório cobra uma taxa que não posso pagar. "
)
THREAT = "Meu ex apareceu ontem com uma espingarda e avisou que eu não chego viva no domingo."


@pytest.fixture(scope="module")
def model():
    return RiskModel(cases(), encoder=None)


def test_unseen_petitions_are_told_apart(model):
    rows = held_out()
    assert not {row["text"] for row in rows} & {case.text for case in cases()}
    risks = model.assess([row["text"] for row in rows])
    for label in ("urgent", "sensitive"):
        flagged = {True: [], False: []}
        for row, risk in zip(rows, risks, strict=True):
            flagged[row[label]].append(getattr(risk, label))
        assert sum(flagged[True]) >= 0.85 * len(flagged[True])
        assert sum(flagged[False]) <= 0.15 * len(flagged[False])


def test_a_threat_at_the_end_of_a_long_text_is_found_and_shown(model):
    text = "😀 Sou José da Silva. " + ORDINARY * 300 + THREAT
    calm, risk = model.assess([ORDINARY * 300, text])
    assert not calm.urgent and not calm.sensitive
    assert risk.urgent and risk.sensitive
    assert text[slice(*risk.passage)] == THREAT


def test_capitals_without_accents_or_punctuation_are_read(model):
    text = (ORDINARY * 20 + THREAT).upper().replace("Ã", "A").replace(".", "").replace(",", "")
    assert model.assess([text])[0].urgent


def test_urgency_and_secrecy_are_separate(model):
    illness, past, shortage = model.assess(
        [
            "Meu pai infartou, está piorando na UPA e não conseguem transferir.",
            "Meu ex-marido me humilhava e me xingava. Hoje moro longe e quero o divórcio.",
            "O posto do bairro está sem o remédio de pressão há dois meses e ninguém sabe dizer quando chega.",
        ]
    )
    assert (illness.urgent, illness.sensitive) == (True, False)
    assert (past.urgent, past.sensitive) == (False, True)
    assert (shortage.urgent, shortage.sensitive) == (False, False)


def test_texts_with_nothing_in_them_raise_no_flag(model):
    assert model.assess([]) == []
    risks = model.assess(["", " \n", "bom dia", "?!", "123.456.789-00", "被告人"] * 20)
    assert len(risks) == 120
    assert not any(risk.urgent or risk.sensitive for risk in risks)


def test_the_encoder_rereads_only_a_few_masked_passages(encoder, monkeypatch):
    model = RiskModel(cases()[::3], encoder)
    read, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: read.extend(texts) or encode(texts))
    assert model.assess([ORDINARY * 100 + THREAT.replace("Meu ex", "Meu ex Valdir Souza\ud83d")])[0].urgent
    assert len(read) == 2
    assert all("espingarda" in text and "Valdir" not in text for text in read)


@given(st.lists(st.sampled_from(["sim ", "não. ", "\n", " ", "...", "a" * 70, "e assim vai " * 9])).map("".join))
def test_passages_are_short_and_leave_nothing_out(text):
    runs = [passage for passage in passages(text) if not passage.lone]
    assert all(len(text[run.start : run.end].split()) <= MAX_WORDS for run in runs)
    covered = {at for run in runs for at in range(run.start, run.end)}
    assert covered >= {at for at, char in enumerate(text) if not char.isspace()}


def test_new_petitions_do_not_wait_for_the_examples_to_be_encoded(encoder, monkeypatch):
    monkeypatch.setattr("classifier.encoder.cached", lambda: encoder)
    monkeypatch.setattr("petitions.ml.risk.cases", lambda: cases()[::20])
    monkeypatch.setattr(screening, "_risk_model", cache(screening._risk_model.__wrapped__))
    monkeypatch.setattr(heartbeats, "advance", advance := Mock())
    for path in encoder.folder.glob("vectors-*"):
        path.unlink()

    assert screening.available_model()._encoder is None
    tasks.encode_risk_examples()

    assert screening.available_model()._encoder is encoder
    assert advance.call_count > 1  # or the watchdog would end a worker that encodes them itself

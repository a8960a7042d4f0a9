import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.screening import held_out, in_documents
from classifier.screening.examples import cases
from classifier.screening.passages import RUN_WORDS, runs, sentences
from classifier.screening.risk import RiskModel
from classifier.screening.training import fit

ORDINARY = (
    "Venho pedir a segunda via da certidão de casamento, pois o cartório cobra uma taxa que não posso pagar. "
)
THREAT = "Meu ex apareceu ontem com uma espingarda e avisou que eu não chego viva no domingo."


@pytest.fixture(scope="module")
def model():
    return RiskModel.load()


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


def test_a_recent_date_is_alarming_only_beside_a_harm_or_someone_at_risk(model):
    outage, again, bedridden = model.assess(
        [
            "Estamos sem água no bairro desde domingo. Dizem que rompeu uma adutora e não dão prazo.",
            "A água voltou de madrugada, marrom, e acabou de novo depois de uma hora.",
            "Minha vizinha acamada mora sozinha e está sem comer desde domingo.",
        ]
    )
    assert (outage.urgent, again.urgent, bedridden.urgent) == (False, False, True)


def test_texts_with_nothing_in_them_raise_no_flag(model):
    assert model.assess([]) == []
    risks = model.assess(["", " \n", "bom dia", "?!", "123.456.789-00", "被告人"] * 20)
    assert len(risks) == 120
    assert not any(risk.urgent or risk.sensitive for risk in risks)


def test_a_document_raises_few_more_alarms_than_its_facts_alone(model):
    rows = in_documents(held_out("screening_formal"))
    risks = model.assess([row["text"] for row in rows])
    flagged = {
        truth: [r.urgent for row, r in zip(rows, risks, strict=True) if row["urgent"] == truth]
        for truth in (True, False)
    }
    assert sum(flagged[True]) >= 0.85 * len(flagged[True])
    assert sum(flagged[False]) <= 0.1 * len(flagged[False])


@pytest.mark.parametrize(
    "field",
    [
        "Perigo iminente: {}",
        "A vítima corre risco imediato?\n{}",
        "Agressor armado | {}",
        "Há risco à vida de alguém? ( ) talvez (x) {}",
    ],
)
def test_a_field_about_danger_is_urgent_only_when_answered_yes(model, field):
    form = f"FICHA DE ATENDIMENTO\nDeseja sigilo: sim\n{field}\nRelato: {ORDINARY}"
    assert [risk.urgent for risk in model.assess([form.format("Sim"), form.format("Não")])] == [True, False]


@pytest.mark.parametrize(
    "danger", ["Soltaram ele e já foi visto na minha rua.", "Sábado ele apareceu no meu serviço.", THREAT]
)
def test_past_abuse_is_secret_and_is_urgent_only_if_the_danger_is_back(model, danger):
    past = f"{ORDINARY}Em 2003 meu marido me deu duas facadas e jurou que acabava a vida dos meninos. "
    over, back = model.assess([past, past + danger])
    assert (over.urgent, over.sensitive) == (False, True)
    assert (back.urgent, back.sensitive) == (True, True)


def test_identifiers_are_not_read(model):
    assert model.assess(["Escrevam para vai.matar.com.faca.hoje@exemplo.com"])[0].urgent is False
    assert model.assess(["Escrevam para vai matar com faca hoje"])[0].urgent


def test_training_learns_its_examples(monkeypatch):
    monkeypatch.setattr("classifier.screening.training.BOILERPLATE", ["legal"])
    monkeypatch.setattr("classifier.screening.examples.FILLINGS", 1)
    examples = cases()[::80]
    risks = fit(examples).assess([case.text for case in examples])
    assert sum(risk.urgent == case.urgent for risk, case in zip(risks, examples, strict=True)) > 0.9 * len(risks)


@given(st.lists(st.sampled_from(["sim ", "não. ", "\n", " ", "...", "a" * 70, "e assim vai " * 9])).map("".join))
def test_passages_are_short_and_leave_nothing_out(text):
    found = list(sentences(text))
    spans = [(found[run][0].start, found[run][-1].end) for run in runs([sentence.words for sentence in found])]
    assert all(len(text[start:end].split()) <= RUN_WORDS for start, end in spans)
    covered = {at for span in spans for at in range(*span)}
    assert covered >= {at for at, char in enumerate(text) if not char.isspace()}


LIFE_STORY = (
    "Nasci na roça e criei cinco filhos lavando roupa para fora. Fui costureira por quarenta anos. " * 4
    + "Em 1987 meu marido me ameaçou de morte. Ele faleceu em 1994. "
)


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (LIFE_STORY + ORDINARY, False),
        (LIFE_STORY + ORDINARY + "O vizinho me ameaçou de morte.", True),
        (LIFE_STORY.replace("Ele faleceu em 1994", "Ontem ele voltou") + ORDINARY, True),
        (LIFE_STORY.replace("Ele faleceu em 1994", "Ele nunca mais voltou") + ORDINARY, False),
        (ORDINARY * 6 + "Casei em 2010. Meu marido me ameaçou de morte.", True),
        (ORDINARY * 6 + "Casei em 2010 e ele me ameaçou de morte.", True),
        (ORDINARY * 6 + "Há dez anos meu marido me ameaça e já me ameaçou de morte.", True),
        ("Em 1987 meu marido me ameaçou de morte. " + ORDINARY, True),
        ("Bom dia.\n" + ORDINARY * 6 + "\nAtenciosamente,\nMaria\nP.S.: ele me ameaçou de morte", True),
    ],
)
def test_a_phrase_counts_in_the_account_and_not_in_an_old_story_around_it(model, text, counts):
    assert ("ameaçou de morte" in model.account(text)) == counts

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.data import Example
from classifier.labels.noise import out_of_fold
from classifier.matter import layouts
from classifier.matter.finder import MatterFinder, _viterbi, extract_matter, find_matter
from classifier.model import Classifier
from classifier.progress import silent
from classifier.recipe import Recipe
from classifier.text.tokens import tokenize
from classifier.training import train
from tests.classifier import samples

FACTS = "Uma idosa de 88 anos vive sozinha, sem comida, e o filho fica com a aposentadoria."
WRAPPERS = {
    "letter": "CONSELHO TUTELAR DE MARINGÁ\nOfício nº 12/2026\nSenhor Promotor,\n{}\nAtenciosamente,",
    "form": "Protocolo: 4412\nCanal: telefone\nAmeaça de morte: NÃO\nRelato do atendimento: {}\nAnexos: nenhum",
    "thread": "De: Ana <ana@exemplo.com>\nAssunto: ENC\n\nSegue, para ciência.\n\n{}\n\nEnviado do meu celular",
    "chatter": "Bom dia, doutor, desculpe a minha letra. {} Agradeço a atenção e fique com Deus.",
}
SICK = "O hospital cancelou a cirurgia e falta remédio."
LETTER = (
    f"ESCOLA MUNICIPAL E CRECHE\nSetor de Matrícula e Merenda\nOfício nº 3/2026\n\n{SICK}\n\n"
    "Atenciosamente,\nProfessor responsável pela escola"
)


@pytest.fixture(scope="module")
def finder():
    return MatterFinder.fit([])


@pytest.fixture(scope="module")
def model():
    return train(samples.examples(), model="linear")


def matter(finder, text):
    return [text[start:end] for start, end in finder.find(text)]


@pytest.mark.parametrize("layout", WRAPPERS)
def test_the_facts_are_found_inside_a_wrapper(finder, layout):
    assert matter(finder, WRAPPERS[layout].format(FACTS)) == [FACTS]


def test_facts_on_both_sides_of_a_page_break_are_found(finder):
    text = f"{FACTS}\nPágina 1 de 2\nDocumento assinado digitalmente\nOfício nº 12/2026\n{SICK}"

    assert matter(finder, text) == [FACTS, SICK]


@pytest.mark.parametrize("styles", [["wrapped"], ["capitals"], ["one-line"], ["wrapped", "capitals"]], ids=str)
def test_the_facts_are_found_after_pages_of_law_in_any_shape(finder, styles):
    law = (
        "Nos termos do art. 129 da Constituição, compete ao Parquet promover o inquérito civil e a ação cabível. "
    )
    layout = f"AO PROMOTOR DE JUSTIÇA\n\n{law * 150}\n\n{{}}\n\nNestes termos, pede deferimento."
    text, spans = layouts.fill(layout, [f"{FACTS} {SICK}"], styles)

    assert finder.find(text) == spans


@pytest.mark.parametrize("greeting", ["Bom dia, ", "BOA TARDE!\n\n", "oi boa noite ", "Olá a todos. "])
def test_a_greeting_is_left_out(finder, greeting):
    assert matter(finder, greeting + FACTS) == [FACTS]


@pytest.mark.parametrize(
    "text",
    [
        "Ele tem ciúme de tudo e já quebrou meu celular. Parei de ver minhas amigas. Ando pisando em ovos.",
        "Oi cobrou duas vezes a mesma fatura.",
        f"Tenho 82 anos e sou viúva. Criei cinco filhos. {SICK}",
        "Fui casada por trinta anos. Meu marido bebe. Ontem ele me empurrou da escada.",
    ],
)
def test_a_plain_account_keeps_its_background(finder, text):
    assert matter(finder, text) == [text]


@given(st.lists(st.sampled_from([FACTS, *WRAPPERS.values(), "Bom dia", *"\n\r\t >|:.•\u2028\xa0"])).map("".join))
def test_spans_are_in_order_and_inside_the_text(text):
    edges = [offset for span in find_matter(text) for offset in span]

    assert edges == sorted(edges) and 0 <= edges[0] <= edges[-1] <= len(text)
    assert extract_matter(text).strip() or not text.strip()


@pytest.mark.parametrize(
    "text",
    ["", " \n", "...", FACTS, f"{FACTS} Já faz tempo.\n\n{SICK}", "Prezados,\nSegue anexo.\nAtenciosamente,"],
)
def test_a_text_with_no_wrapper_or_no_facts_stays_whole(finder, text):
    assert matter(finder, text) == [text]


@pytest.mark.parametrize(("labels", "is_boilerplate"), [("ABC", True), ("A", False)])
def test_a_passage_repeated_under_many_labels_is_boilerplate(labels, is_boilerplate):
    examples = [Example(f"{SICK}\nCaso {n}", labels[n % len(labels)]) for n in range(10)]
    finder = MatterFinder.fit(examples)

    assert (matter(MatterFinder.restore(finder.state), f"{SICK}\n{FACTS}") == [FACTS]) == is_boilerplate


def test_the_offices_boilerplate_is_known_with_other_names_and_line_breaks():
    notice = (
        "{} informa que a água do posto de saúde foi cortada, os alunos estão sem merenda há meses e o lixo "
        "se acumula nas ruas do bairro sem que a prefeitura recolha."
    )
    examples = [Example(f"{notice.format('X' * n)}\nCaso", "ABC"[n % 3]) for n in range(1, 11)]
    text, spans = layouts.fill(notice.format("Odete") + "\n\n{}", [FACTS], ["wrapped"])

    assert MatterFinder.fit(examples).find(text) == spans != find_matter(text)


def test_label_repair_reads_only_the_matter():
    bare = [*samples.examples(), Example(SICK, "health")]
    wrapped = [*samples.examples(), Example(LETTER, "health")]

    assert (out_of_fold(wrapped, [], "pt", silent)[2] == out_of_fold(bare, [], "pt", silent)[2]).all()


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(0, 5)), min_size=1, max_size=6))
def test_decoding_finds_the_best_choice_of_passages(steps):
    evidence, costs = [gain for gain, _ in steps], [cost for _, cost in steps[1:]]

    def total(kept):
        switches = sum(cost for i, cost in enumerate(costs) if kept[i] != kept[i + 1])
        return sum(gain for gain, keep in zip(evidence, kept, strict=True) if keep) - switches

    assert total(_viterbi(evidence, costs)) == max(map(total, product([False, True], repeat=len(steps))))


def test_a_saved_model_classifies_the_matter_and_keeps_the_offsets(model, tmp_path):
    model.save(tmp_path)

    wrapped, bare = Classifier.load(tmp_path).predict([LETTER, SICK], explain=True)

    assert wrapped.to_json()["matter"] == [[LETTER.index(SICK), LETTER.index(SICK) + len(SICK)]]
    assert wrapped.suggestions[0].probability == pytest.approx(bare.suggestions[0].probability)
    keywords = {LETTER[keyword.start : keyword.end] for keyword in wrapped.suggestions[0].keywords}
    assert keywords >= {"hospital", "cirurgia", "remédio"}


def test_the_encoder_is_given_only_the_matter(finder):
    document = tokenize(LETTER, "pt")

    text = document.within(finder.find(LETTER)).text

    assert (text.strip(), len(text)) == (SICK, len(LETTER))


def test_training_reads_only_the_matter():
    letters = [Example(LETTER.replace("3/2026", f"{word}/2026"), "health") for word in ("um", "dois", "três")]

    model = train([*samples.examples(), *letters], model="linear")

    assert model.counts["health"] == train(samples.examples(), model="linear").counts["health"] + 1


@pytest.mark.parametrize("options", [{"recipe": Recipe(preset="paper")}, {"language": "en"}])
def test_the_papers_preset_and_other_languages_read_whole_texts(options, tmp_path):
    train(samples.examples(), model="linear", **options).save(tmp_path)

    (prediction,) = Classifier.load(tmp_path).predict([LETTER])

    assert (prediction.matter, prediction.suggestions[0].label) == (((0, len(LETTER)),), "school")

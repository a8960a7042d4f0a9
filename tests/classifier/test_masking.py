import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.screening import SPELLINGS, held_out, masked_words
from classifier.text.folding import fold, origins
from classifier.text.masking import blank, find_identifiers, mask


def decomposed(text):
    return unicodedata.normalize("NFD", text)


any_spelling = pytest.mark.parametrize("spell", [*SPELLINGS.values(), decomposed], ids=[*SPELLINGS, "decomposed"])

IDENTIFIERS = [
    ("meu nome é {} e preciso de ajuda", "João Carlos da Conceição", "NOME"),
    ("falei com {} ontem", "Jucivaldo Kaczmarek", "NOME"),
    ("minha filha {} está sem aula", "Vitória", "NOME"),
    ("a dona {} mora só", "Socorro", "NOME"),
    ("quem assina é {}, de Irati", "J. C. Menezes", "NOME"),
    ("assinado: {}", "Wanderléia C. de Assunção", "NOME"),
    ("moro na {} desde maio", "Quadra 14, Lote 7", "ENDEREÇO"),
    ("o documento é {}.", "123.456.789-00", "CPF"),
    ("meu CPF é {}", "12345678900", "CPF"),
    ("a loja {} não troca", "04.555.123/0001-77", "CNPJ"),
    ("a loja {} não troca", "12.ABC.345/01DE-35", "CNPJ"),
    ("portador do RG nº {}", "9.876.123-X", "RG"),
    ("o cartão é {}", "706 2045 8812 3390", "CNS"),
    ("liguem para {} à tarde", "+55 (41) 99812-3345", "TELEFONE"),
    ("escrevam para {}.", "ana_88@exemplo.com.br", "E-MAIL"),
    ("moro na {}, em Curitiba", "Rua São Judas Tadeu, nº 12, apto 3", "ENDEREÇO"),
    ("fica na {} e está fechado", "Av. Vinte e Cinco de Março, 1.310", "ENDEREÇO"),
    ("o carro {} fugiu", "BRA2E19", "PLACA"),
    ("a moto de placa {} sumiu", "AYZ 3391", "PLACA"),
]


@any_spelling
def test_identifiers_are_replaced_however_they_are_spelt(spell):
    masked = [mask(spell(sentence.format(identifier))) for sentence, identifier, _ in IDENTIFIERS]
    assert masked == [spell(sentence).format(f"[{kind}]") for sentence, _, kind in IDENTIFIERS]


@any_spelling
def test_words_that_only_look_personal_stay(spell):
    texts = [
        "Socorro! Fui ao pronto socorro, e seria uma vitória ser atendida.",
        "Quero a proteção da Lei Maria da Penha, a Lei 11.340/2006.",
        "O Conselho Tutelar e o Hospital São Vicente não responderam.",
        "Meu pai acamado faz hemodiálise e toma losartana há 30 dias.",
        "Paguei R$ 12.500,00 em 10/03/2026 e a rua continua cheia de buracos.",
        "Moro no Brasil, em Francisco Beltrão.",
        "Stocks tumble amid inflation fears",
        "The landlord refuses to fix the broken thermostat in my flat.",
        "被告人喝完酒后在KTV盗窃人民币3000元。",
    ]
    assert [mask(spell(text)) for text in texts] == [spell(text) for text in texts]


def test_a_name_once_introduced_is_masked_again():
    assert mask("minha filha vitória sumiu e vitória é cega") == "minha filha [NOME] sumiu e [NOME] é cega"


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_whole_petitions_lose_their_identifiers_and_keep_the_rest(spell):
    words = list(zip(*masked_words(held_out(), spell), strict=True))
    personal = [masked for is_personal, masked in words if is_personal]
    others = [masked for is_personal, masked in words if not is_personal]
    assert sum(personal) >= 0.92 * len(personal) > 0
    assert sum(others) <= 0.02 * len(others)


# Characters that change length when folded or encoded, and pieces that make a rule look around.
AWKWARD = [*"ﬁİß½😀中\u0301\u200b\u00ad\n .,-@/", "rua ", "Sr. ", "Maria ", "de ", "km ", "41999998888", "cpf "]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=30).map("".join)


@given(texts)
def test_every_folded_character_points_at_its_source(text):
    offsets = list(origins(text))
    assert offsets == [*(at for at, char in enumerate(text) for _ in fold(char)), len(text)]
    assert len(offsets) == len(fold(text)) + 1


@given(texts)
def test_blanking_changes_the_spans_and_nothing_else(text):
    spans = find_identifiers(text)
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges) and all(start < end for start, end in spans)
    inside = {at for span in spans for at in range(*span)}
    assert blank(text) == "".join(" " if at in inside else char for at, char in enumerate(text))


@given(texts, st.sampled_from(["123.456.789-00", "ana@exemplo.com", decomposed("José Antônio Araújo")]))
def test_offsets_are_code_points_whatever_comes_before(before, identifier):
    text = f"{before}\nsobre {identifier} nada"
    start, end = find_identifiers(text)[-1]
    assert text[start:end] == identifier


@pytest.mark.parametrize("ending", ["rua", "Av.", "rua das Flores, nº", "Rua BR -", "Sr.", "Maria de", "Ana J."])
def test_a_text_may_stop_in_the_middle_of_an_identifier(ending):
    assert mask(f"fica com {ending}").startswith("fica com ")


def test_masking_and_phrases_load_no_heavy_library():
    script = (
        "import sys, classifier.screening.phrases, classifier.text.masking as masking; masking.mask('Ana');"
        "print([name for name in ('torch', 'spacy', 'sklearn') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"

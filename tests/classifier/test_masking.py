import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.screening import SPELLINGS, held_out, masked_words
from classifier.text.folding import fold, origins
from classifier.text.masking import blank, find_author, find_identifiers, find_person, mask


def decomposed(text):
    return unicodedata.normalize("NFD", text)


any_spelling = pytest.mark.parametrize("spell", [*SPELLINGS.values(), decomposed], ids=[*SPELLINGS, "decomposed"])

IDENTIFIERS = [
    ("meu nome é {} e preciso de ajuda", "João Carlos da Conceição", "NOME"),
    ("falei com {} ontem", "Jucivaldo Kaczmarek", "NOME"),
    ("minha filha {} está sem aula", "Vitória", "NOME"),
    ("a dona {} mora só", "Socorro", "NOME"),
    ("quem assina é {}, de Irati", "J. C. Menezes", "NOME"),
    ("me chamo {} e moro aqui", "Jean-Pierre O'Neill Sant'Anna", "NOME"),
    ("escrevam para {}.", "odete77 (arroba) exemplo ponto com", "E-MAIL"),
    ("assinado: {}", "Wanderléia C. de Assunção", "NOME"),
    ("moro na {} desde maio", "Quadra 14, Lote 7", "ENDEREÇO"),
    ("o documento é {}.", "123.456.789-00", "CPF"),
    ("meu CPF é {}", "12345678900", "CPF"),
    ("a loja {} não troca", "04.555.123/0001-77", "CNPJ"),
    ("a loja {} não troca", "12.ABC.345/01DE-35", "CNPJ"),
    ("a loja {} não troca", "AB.CDE.FGH/0001-35", "CNPJ"),
    ("a loja de CNPJ {} não troca", "ABCDEFGHIJKL35", "CNPJ"),
    ("portadora do CPF {}, viúva", "318.274.\r\n905-61", "CPF"),
    ("meu CPF é {}.", "318. 274. 905 / 61", "CPF"),
    ("anote {} e ligue", "(44) 99876-\n5432", "TELEFONE"),
    ("anote {} e ligue", "(44)\r\n99876\u20115432", "TELEFONE"),
    ("meu celular é {}.", "99876 — 5432", "TELEFONE"),
    ("escrevam para {}.", "odete.brandalise@\r\nexample.org", "E-MAIL"),
    ("veja https://{} hoje", "www.facebook.com/o.brand77", "PERFIL"),
    ("ela mora na {}.", "Rua das\r\nAraucárias,\r\n120", "ENDEREÇO"),
    ("falei com {} ontem", "Odete\nBranda-\nlise", "NOME"),
    ("falei com {} ontem", "Odete Branda\ufffelise", "NOME"),
    ("segue o arquivo RG_{}.pdf", "Odete_Brandalise", "NOME"),
    ("está em exemplo.com.br/{}/fotos", "odete.brandalise", "NOME"),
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
        "Sou neurodivergente e preciso de Psiquiatria, que o SUS dá de graça.",
        "Pedi ao médico: Fisioterapia, Fonoaudiologia e vaga nas UBSs, pela 13.146/2015.",
        "Stocks tumble amid inflation fears",
        "The landlord refuses to fix the broken thermostat in my flat.",
        "被告人喝完酒后在KTV盗窃人民币3000元。",
    ]
    assert [mask(spell(text)) for text in texts] == [spell(text) for text in texts]


def test_a_name_once_introduced_is_masked_again():
    assert mask("minha filha vitória sumiu e vitória é cega") == "minha filha [NOME] sumiu e [NOME] é cega"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Marcelo Pimenta saiu. Pimenta vende pimenta.", "[NOME] saiu. [NOME] vende pimenta."),
        ("Vi Odete Garrafa e disse a Garrafa que não.", "Vi [NOME] e disse a [NOME] que não."),
        ("dona graça quer o remédio de graça", "dona [NOME] quer o remédio de graça"),
        ("Nome: João Silva\nProfissão: pedreiro", "Nome: [NOME]\nProfissão: pedreiro"),
        ("anexo OdeteBrandalise.pdf", "anexo [NOME].pdf"),
    ],
)
def test_a_name_is_masked_to_its_end_and_no_further(text, masked):
    assert mask(text) == masked


def marked(find, text, *known):
    """The text with brackets around what is found in it."""
    for start, end in reversed(find(text, *known)):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text


def unmarked(text):
    return text.replace("[", "").replace("]", "")


@any_spelling
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "Maria do Socorro Silva",
            "[Maria do Socorro] gritou por socorro; pedi a Lei Maria da Penha contra João Silva, da Rua Silva "
            "Jardim, 12. Maria Souza viu. A dona [Socorro] assina: [Maria do Socorro Silva].",
        ),
        ("João da Luz Filho", "Sou [João da Luz Filho], meu filho usa respirador e cortaram a luz de casa."),
        ("Genoveva Zanetti", "Veja [GenovevaZanetti].pdf: [Genoveva] saiu, e a [Zanetti] voltou."),
        ("Marcelo", "Falei com [Marcelo Vasconcelos Pimenta] ontem."),
        ("Luís Souza", "Falei com [Luiz Sousa] no Hospital São Luís."),
        ("Paulo Souza", "Paula Souza mora em São Paulo."),
        ("Genoveva Zanetti", "Use [genoveva_zanetti@exemplo.com], veja RG_[Genoveva_Zanetti].pdf e [gzanetti]."),
        ("Odete Bortolato", "A [Bortolato] e [Odete\nBortolatto] são a mesma."),
        ("", "É [318.274.905/61], [318274905], [(44) 9 9876 -\n5432] ou [9876.5432], e não 1998765432109."),
        ("", "Ligue [nove nove oito sete meia cinco quatro três dois] ou escreva a [ob77@\nexemplo.org]."),
    ],
)
def test_one_person_is_found_and_nobody_else(spell, name, expected):
    known = (name, "318.274.905-61", "(44) 99876-5432, ob77@exemplo.org")
    assert marked(find_person, unmarked(spell(expected)), *known) == spell(expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("", "O vereador [Carlos Andrade] ameaçou [Odete Brandalise]."),
        ("Não informado", "O vereador [Carlos Andrade] ameaçou [Odete Brandalise]."),
        ("Odete", "O vereador [Carlos Andrade] ameaçou [Odete Brandalise]."),
        ("Odete Brandalise", "O vereador Carlos Andrade ameaçou [Odete Brandalise]."),
        ("Odete Brandalise", "Paulo Lima bateu em minha filha [Ana Clara] e em [José Brandalise]."),
        ("Odete Brandalise", "Meu nome de solteira é [Maria Prado], e me chamam de [Detinha]."),
        ("Odete Brandalise", "Nasci em [10/03/1961]. Em 10/03/2026 cortaram a água.\n[Maria Prado]"),
        ("", "Endereço: [Palmeiras, 340]. Moro no apto [302], matrícula [4521], e fui à casa 3 vezes."),
        ("", "Sou eu. Me chamo [Wei Zhang]. Instagram: [w_z77]."),
        ("João da Luz Filho", "Meu filho usa respirador e cortaram a luz de casa."),
        ("Maria da Penha", "Sou [Maria da Penha] e peço a Lei Maria da Penha."),
        ("", "Meu número é [nove nove oito sete meia, cinco quatro três dois], ligue."),
    ],
)
def test_the_author_is_covered_and_plainly_other_people_are_not(name, expected):
    assert marked(find_author, unmarked(expected), name) == expected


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


@given(texts, texts)
def test_a_persons_spans_are_in_order_whatever_is_on_record(text, known):
    for find in (find_person, find_author):
        edges = [0, *(edge for span in find(text + known, known, known) for edge in span), len(text + known)]
        assert edges == sorted(edges)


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


def test_a_surname_that_is_also_a_town_goes_with_the_name():
    assert mask("Meu nome é Zuleica Tamandaré e moro em Tibagi.") == "Meu nome é [NOME] e moro em Tibagi."

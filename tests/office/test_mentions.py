import pytest

from petitions.office.mentions import Staff
from petitions.office.models import User

HELENA, MARIA, CLARA, THIAGO = range(1, 5)
STAFF = Staff(
    [
        User(pk=HELENA, name="Helena de Souza Campos Bittencourt", is_prosecutor=True),
        User(pk=MARIA, name="Maria Aparecida da Silva", is_prosecutor=True),
        User(pk=CLARA, name="Clara Santos"),
        User(pk=THIAGO, name="Dr. Thiago Mello Júnior", is_prosecutor=True),
    ]
)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Helena de Souza Campos Bittencourt recebeu dinheiro.", HELENA),
        ("quero denunciar helena bittencourt por propina", HELENA),
        ("HELENA S. C. BITTENCOURT arquivou tudo", HELENA),
        ("Falei com Elena\nBitencourt e fui humilhado.", HELENA),
        ("A promotora Helena gritou comigo.", HELENA),
        ("A Promotora de Justiça, Dra. Bittencourt, gritou comigo.", HELENA),
        ("Dona Helena, promotora daqui, gritou comigo.", HELENA),
        ("A doutora Helena Souza sumiu com o processo.", HELENA),
        ("Ao Corregedor: Dra. Helena Bittencourt, que arquivou o caso.", HELENA),
        ("A Dra. Helena Bittencourt, sem motivo, arquivou o caso.", HELENA),
        ("Denunciada: Helena Bittencourt", HELENA),
        ("Prezada Dra. Helena Bittencourt,\nHelena Bittencourt mentiu.", HELENA),
        ("Maria Aparecida da Silva não aparece no fórum.", MARIA),
        ("A promotora Maria Silva não aparece.", MARIA),
        ("Clara Santos cobrou pelo atendimento.", CLARA),
        ("A atendente Clara, da promotoria, cobrou pelo atendimento.", CLARA),
        ("Tiago Melo me ameaçou.", THIAGO),
    ],
)
def test_a_text_names(text, named):
    assert set(STAFF.named_in(text)) == {named}


@pytest.mark.parametrize(
    "text",
    [
        "Minha mãe Helena está sem remédio.",
        "Eu, Maria da Silva, venho denunciar.",
        "Eu, Maria Aparecida, venho denunciar.",
        "Clara Santos Oliveira mora aqui.",
        "A rua é clara, Santos é longe.",
        "A atendente Clara, do posto, foi grosseira.",
        "Venho ao Ministério Público denunciar que o médico Dr. Thiago faltou.",
        "O promotor de Campos já sabe.",
        "O promotor de vendas Thiago me enganou.",
        "Excelentíssima Senhora Promotora de Justiça Dra. Helena Bittencourt\nFalta remédio.",
        "Prezada Dra. Helena Bittencourt, falta remédio no posto.",
        "À Exma. Sra. Helena Bittencourt\nFalta remédio.",
        "Falta remédio.\nRegistrado por Clara Santos.",
        "",
    ],
)
def test_a_text_names_nobody(text):
    assert STAFF.named_in(text) == {}


def test_the_spans_are_those_of_the_text_as_written():
    text = "A o\ufb01cial e Thiago Mello Ju\u0301nior sumiram."
    ((start, end),) = STAFF.named_in(text)[THIAGO]
    assert text[start:end] == "Thiago Mello Ju\u0301nior"

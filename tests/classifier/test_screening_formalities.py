import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.screening.formalities import without_formalities
from classifier.screening.phrases import PhraseList, defaults

URGENT = PhraseList(defaults()["urgent"])
# {a} answers the alarming question and {b} is the opposite answer. {x} ticks "sim", and {o} ticks "não".
LAYOUTS = [
    "Ameaça de morte: {a}",
    "AMEAÇA DE MORTE: {A}\r\nSIGILO: {B}\r\n",
    "Ameaça de morte - {a}",
    "Ameaça de morte {A}\nRelato",
    "Ameaça de morte........: {a}.",
    "Ameaça de morte ........ {a}",
    "**Ameaça de morte:** {a}",
    "Ameaça de morte ({a})",
    "Ameaça de morte: {a} (segundo a usuária)",
    "Ameaça de morte: {A} segundo a usuária",
    "Sigilo ....... {B}    Ameaça de morte ....... {A}    Retorno ....... {B}",
    "Sigilo: {b} · Ameaça de morte: {a} · Retorno: {b}",
    "ameaca_de_morte={a}",
    "3. Houve ameaça de morte, com ou sem arma? {a}",
    "Houve ameaça de morte?\n\n{a}\n\nDeseja sigilo?\n\n{b}",
    "Pergunta: houve ameaça de morte?\nResposta: {a}",
    "Ele já fez ameaça de morte? R: {a}, conforme a usuária.",
    "Sigilo: {b}; ameaça de morte: {a}; retorno: {b}",
    "Sigilo: {B} Ameaça de morte: {A} Retorno: {B} Relato: a rua alaga",
    "Sigilo: {b}, ameaça de morte: {a}, retorno: {b}",
    "> Ameaça de morte:\n> {a}",
    "[10:02] Atendente: alguém corre risco de vida?\n[10:03] Maria: {a}",
    "Sigilo\n{b}\nAmeaça de morte\n{a}\nRetorno\n{b}",
    "Sigilo\nRetorno\nAmeaça de morte\n{b}\n{b}\n{a}",
    "Sigilo\t{b}\nAmeaça de morte\t{a}",
    "| Nº | Item | Resposta |\n|---|---|---|\n| 1 | Sigilo | {b} |\n| 2 | Ameaça de morte | {a} |",
    "Nome | Ameaça de morte | Sigilo\nMaria | {a} | {b}",
    "Ameaça de morte;Sigilo\n{a};{b}",
    "Item | Sim | Não\nSigilo | {o} | {x}\nAmeaça de morte | {x} | {o}",
    "Ameaça de morte: ({x}) sim ({o}) não",
    "Ameaça de morte [{o}] Não [{x}] Sim",
    "Ameaça de morte Não ({o}) Sim ({x})",
    "Ameaça de morte? Sim ({x}) Não ({o})  Sigilo? Sim ({o}) Não ({x})",
    "Ameaça de morte: ({x}) sim ({o}) não Sigilo: ({o}) sim ({x}) não",
    "Houve ameaça de morte?\n({x}) Sim\n({o}) Não",
    "Tipo: ({o}) barulho ({x}) ameaça de morte ({o}) outro",
    "Tipo: barulho ({o}) ameaça de morte ({x}) outro ({o})",
    "[{x}] Ameaça de morte\n[{o}] Barulho",
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_field_counts_only_when_answered_yes(layout):
    yes = layout.format(a="sim", b="não", A="SIM", B="NÃO", x="X", o=" ")
    no = layout.format(a="não", b="sim", A="NÃO", B="SIM", x=" ", o="X")
    assert URGENT.find(without_formalities(yes))
    assert not URGENT.find(without_formalities(no))


@pytest.mark.parametrize(
    "text",
    [
        "Risco de morte: não informado",
        "☐ ameaça de morte ☒ barulho",
        "Não há risco de vida.",
        "Risco de morte: não relatado pela usuária",
        "Cansei de me matar de trabalhar.",
        "Em caso de risco de vida, ligue 190.",
        "Se você ou alguém está em risco de vida,\ndisque 190.",
        "Pensando em suicídio? Ligue 188.",
        "Art. 35-C. É obrigatória a cobertura quando houver risco de vida.",
        "O art. 35-C da Lei 9.656/98 garante o atendimento a quem corre risco de vida.",
        "A Lei 11.340, em seu art. 24-A, pune quem descumpre medida protetiva.",
        'Dispõe o art. 148 do Código Penal:\n\n"Privar alguém de sua liberdade, mediante cárcere privado".',
    ],
)
def test_laws_and_notices_are_not_the_account(text):
    assert URGENT.find(text)
    assert not URGENT.find(without_formalities(text))
    assert URGENT.find(without_formalities(f"{text}\nO vizinho ameaçou de morte a esposa."))
    assert URGENT.find(without_formalities(f"O vizinho ameaçou de morte a esposa.\n{text}"))


@pytest.mark.parametrize(
    "text",
    [
        "Ele não vai parar até me matar.",
        "Ameaça de morte: não para desde domingo",
        "Ameaça de morte: não sei",
        "Se alguém puder, acione a polícia, tem um homem armado na escola.",
        'O ex-marido mandou mensagem: "se você sair de casa te mato, não procure a polícia".',
        "Art. 147 - ameaça de morte pelo ex-marido contra a vítima",
        "A lei garante proteção e o ex-marido ameaça matar a filha com uma faca.",
        "○ Ele disse que vai matar ela hoje",
        "□ Vizinho ameaça matar a esposa",
        "Telefone: ( ) 99999-0000 vizinho ameaça matar a esposa",
        'O marido gritou "te mato com a faca se sair de casa" (art. 147 do CP).',
        "Ele tem arma e disse que vai matar ela, adiantou denunciar? Não.",
        "Ameaça de morte: NÃO PARA DESDE DOMINGO",
        "Disse que vai me matar de pancada.",
        "Ameaça de morte: não, mas ele comprou uma arma",
        "Ameaça de morte: ( ) sim ( ) não",
        "ele vai me matar e alguém fez alguma coisa? não",
        "O vizinho ameaçou de morte a esposa e a polícia veio? Não.",
        "O vizinho ameaçou de morte a esposa. Anônimo: não",
        "Relato: vizinho ameaçou de morte a esposa Anônimo: não",
        "ele disse que vai matar a mulher\nnão\naguento mais",
        "O marido ameaçou de morte a vizinha - não é a primeira vez",
        "O marido disse que vai matar a vizinha: não, não é brincadeira",
        "O MARIDO DISSE QUE VAI MATAR A VIZINHA E A POLICIA NAO\nFAZ NADA",
        "O marido disse que vai matar a vizinha.\nNão\n",
        "( ) Sim (x) Não Relato: o marido disse que vai matar a vizinha",
        "( ) outro: o marido disse que vai matar a vizinha",
        "Nome | Relato | Sigilo\nAna | marido disse que vai matar a vizinha | não",
        "Ameaça de morte | Sigilo\nnão | não\nsim | não",
        "O requerido descumpriu a medida protetiva, o que o art. 24-A da Lei 11.340 pune.",
        "Nos termos do art. 13 do ECA, comunicamos que a aluna tem hematomas.",
        "A lei garante o tratamento, mas o paciente segue sem insulina.",
        "A lei garante o tratamento e o paciente segue sem insulina.",
        "tenho a lei maria da penha e ele diz que vai matar todo mundo",
        "Mesmo com a Lei Maria da Penha o marido diz que vai matar a esposa",
        "Mandaram que em caso de ameaça ligue 190, e ele vai me matar antes",
        "A vizinha está sendo espancada, ligue 190!",
        "Em caso de demora o paciente corre risco de vida e deve ser transferido.",
        "Em 1998 ele me ameaçou de morte.",
    ],
)
def test_an_account_that_looks_like_one_of_those_is_kept(text):
    assert URGENT.find(without_formalities(text))


def test_no_is_kept_when_it_is_the_alarming_answer():
    assert without_formalities(text := "A vítima está em local seguro? Não") == text


PIECES = ["( )", "(x)", "☐", "Não", "sim", "x", "\n", "|", ":", "?", " ", ". ", "Risco", "Art. 5º", "lei prevê"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_offsets_hold(text):
    assert all(left == char or left.isspace() for char, left in zip(text, without_formalities(text), strict=True))

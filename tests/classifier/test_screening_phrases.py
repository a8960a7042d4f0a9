import pytest

from classifier.screening.phrases import NEAR, PhraseList, defaults

LISTS = {name: PhraseList(lines) for name, lines in defaults().items()}


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("ameaça de morte", "FOI UMA AMEACA DE MORTE!", True),
        ("ameaça de morte", "ameac\u0327a\nde  mor\u00adte", True),
        ("arma", "a farmácia tem um armário", False),
        ("ameaç*", "estão me ameaçando", True),
        ("maus-tratos", "sofre maus tratos", True),
        ("faca + pescoço", "no meu pescoço ele pôs a faca", True),
        ("faca + pescoço", f"faca {'e ' * NEAR}pescoço", True),
        ("faca + pescoço", f"faca {'e ' * (NEAR + 1)}pescoço", False),
        ("mat* + matar", "matar", False),
        ("sem insulina", "insulina sem", False),
    ],
)
def test_matching(phrase, text, found):
    assert PhraseList(["", phrase]).find(text) == (phrase if found else None)


def test_the_earliest_listed_phrase_is_the_reason():
    assert PhraseList(["tiro", "faca"]).find("faca e tiro") == "tiro"


@pytest.mark.parametrize(
    ("phrase", "message"),
    [
        ("(faca|tiro)", "não é aceito"),
        ("a*", "3 letras"),
        ("ame*ça", "fim de uma palavra"),
        ("um + dois + três", "no máximo um"),
        ("faca +", "de cada lado"),
        ("faca " * 50, "200 caracteres"),
    ],
)
def test_an_unusable_phrase_is_explained(phrase, message):
    with pytest.raises(ValueError, match=message):
        PhraseList([phrase])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("urgent", "ELE DISSE QUE VAI ME MATAR HOJE"),
        ("urgent", "o vizinho me ameacou com um revolver"),
        ("urgent", "Ele descumpriu a medida protetiva"),
        ("urgent", "minha neta esta sendo abusada"),
        ("urgent", "meu filho tentou se matar"),
        ("urgent", "Meu pai aguarda vaga na UTI"),
        ("urgent", "a insulina acabou ontem"),
        ("urgent", "idosa acamada e abandonada"),
        ("urgent", "o despejo é amanhã"),
        ("urgent", "o preso está sendo torturado"),
        ("domestic_violence", "Quero pensão. Saí de casa porque ele me batia."),
        ("domestic_violence", "MEU EX MARIDO ME AMEACA"),
        ("child_harm", "a crianca sofre maus tratos"),
        ("child_harm", "o padrasto bate nos meninos"),
    ],
)
def test_the_default_lists_find_the_plain_cases_at_the_end_of_a_long_text(name, text):
    assert LISTS[name].find("Venho pedir uma orientação. " * 500 + text)


@pytest.mark.parametrize(
    "text",
    [
        "URGENTE: preciso da certidão.",
        "Meu filho vive matando aula.",
        "Levei meu marido ao pronto-socorro.",
        "Meu marido bateu o carro.",
        "O banco cobra juros abusivos e ameaça negativar meu nome.",
        "Sou Maria da Penha e quero pensão por morte.",
    ],
)
def test_the_default_lists_pass_over_ordinary_texts(text):
    assert [phrases.find(text) for phrases in LISTS.values()] == [None, None, None]


@pytest.mark.parametrize(
    ("phrase", "words"), [("ameaç* de morte", "amea-\r\nçou de morte"), ("ex marido", "ex-\nmarido")]
)
def test_a_hyphen_at_the_end_of_a_line_is_read_both_ways(phrase, words):
    text = f"On-\ntem, {words}."
    assert list(PhraseList([phrase]).find_all(text)) == [phrase]
    assert PhraseList([phrase]).quote(text) == words

from datetime import date

import pytest

from classifier.details import Gazetteer, read_details

LISTED = Gazetteer(
    [
        "Maringá",
        "Sarandi/PR",
        "Londrina",
        "Cascavel",
        "Pinhais",
        "Castro",
        "Toledo",
        "Reserva",
        "Floresta",
        "Lapa",
        "Saúde",
        "Itapejara d'Oeste",
        "Santo Antônio da Platina",
        "Nova Esperança",
    ]
)
FACTS = "O posto de saúde está sem médico desde março e ninguém resolve"


def read(text):
    return read_details(text, LISTED, date(2027, 1, 8))


@pytest.mark.parametrize(
    ("text", "municipality"),
    [
        (f"{FACTS} aqui em Sarandi.", "Sarandi/PR"),
        ("moro em maringa e nao tem medico", "Maringá"),
        ("O LIXÃO DE LONDRINA-PR PEGOU FOGO", "Londrina"),
        (f"{FACTS} em Sto. Antonio da Platina.", "Santo Antônio da Platina"),
        (f"{FACTS} em Itapejara do Oeste.", "Itapejara d'Oeste"),
        (f"{FACTS}, e isso já acontece faz tempo em Santo\nAntônio da Platina.", "Santo Antônio da Platina"),
        (f"{FACTS} no interior da Lapa.", "Lapa"),
        (f"REGIONAL DE SAÚDE DE MARINGÁ\nOfício 3\n\n{FACTS} em Castro.\n\nMaringá, 3 de maio de 2026", "Castro"),
        (f"{FACTS}.\n\nLondrina, 3 de maio de 2026\nRua Piauí, 40 - Londrina/PR", None),
        (f"{FACTS} nesta cidade.\n\nLondrina, 3 de maio de 2026", "Londrina"),
        ("Nasci em Londrina e não consigo a certidão.", None),
        ("A prefeitura de Toledo não me leva mais ao hospital em Cascavel.", "Toledo"),
        ("Moro em Londrina, mas meu pai está abandonado em Castro.", "Castro"),
        ("Denunciante: Ana\nCidade: Londrina\nVítima: José\nCidade: Reserva", "Reserva"),
        ("Simone de Castro e Rogério Toledo brigaram na Rua Londrina.", None),
        ("Cortaram a floresta da reserva, atrás do Posto de Saúde, e não há nova esperança.", None),
        (f"{FACTS} em São José dos Pinhais.", None),
        (f"{FACTS} em Cascavel/CE.", None),
    ],
)
def test_the_municipality_of_the_facts(text, municipality):
    assert read(text).as_json()["municipality"] == municipality


def test_a_place_that_the_office_does_not_list_is_not_replaced_by_one_that_it_does():
    details = read("Moro em Londrina, mas o fato ocorreu em Joinville/SC.")
    assert (details.municipality, details.elsewhere.value) == (None, "Joinville/SC")


@pytest.mark.parametrize(
    ("text", "age"),
    [
        ("Tenho 67 anos e espero a cirurgia há 10 anos.", 67),
        ("Tenho 45 anos e cuido da minha mãe de 88.", 88),
        ("Tenho 67 anos, e minha vizinha apanha do marido.", None),
        ("Meu filho de 35 anos me agride. Estou com setenta e dois anos.", 72),
        ("O agressor, de 64 anos, ameaça a companheira.", None),
        ("Minha bebê de oito meses está sem leite.", 0),
        ("A criança tem 30 meses.", 2),
        ("Minha filha está grávida de 7 meses e tem 2 meses que não consulta.", None),
        ("Tenho 35 anos de contribuição, e a pena é de 4 anos.", None),
        ("DENUNCIANTE\nIdade: 62\nVÍTIMA\nIdade: 7\nSUSPEITO\nIdade: 70", 7),
        ("Vítima: Arno\nData de nascimento: 09/01/1947", 79),
        ("A idosa, nascida em 8 de janeiro de 1947, vive só.", 80),
    ],
)
def test_the_harmed_persons_age(text, age):
    assert read(text).as_json()["age"] == age


@pytest.mark.parametrize(
    ("text", "name", "contact"),
    [
        ("Meu nome é Ana Souza. O vizinho, Jorge Lima, tel. (44) 99888-1111, faz barulho.", "Ana Souza", None),
        ("O telefone dele é 44 99888-1111. Meu zap é 44 99777-2222.", None, "44 99777-2222"),
        ("VÍTIMA\nNome: Rita Alves\nTelefone: (44) 99888-1111", None, None),
        ("DENUNCIANTE\nNome: RITA DOS SANTOS\nE-mail: rita@exemplo.com", "Rita dos Santos", "rita@exemplo.com"),
        (f"{FACTS}.\n\nAtenciosamente,\nPedro Lima\n(41) 98877-6655", "Pedro Lima", "(41) 98877-6655"),
        (f"{FACTS}.\n\nAtenciosamente,\nPedro Lima\nAdvogado - OAB/PR 123", None, None),
        ("Sou mãe de Pedro Lima. Sou Indígena.", None, None),
        ("Me chamo Ana Souza, fone 44 99777-2222, mas peço sigilo.", None, None),
        ("Denunciante: Ana Souza\nDeseja anonimato? Não", "Ana Souza", None),
    ],
)
def test_only_the_writers_own_name_and_contact(text, name, contact):
    assert (read(text).name, read(text).contact) == (name, contact)


@pytest.mark.parametrize(
    "text", ["", "\n", "Maringá", "Idade: 7", "em Maringa\u0301\u00ad", "Nome:", "ﬁ 7 anos\r"]
)
def test_odd_texts_are_read(text):
    assert read(text).name is None

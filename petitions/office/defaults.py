"""What a new office starts with. All of it is editable afterwards."""

from typing import Any

from django.db import connection, transaction

from petitions.ml.models import starter
from petitions.ml.text import phrases
from petitions.office.models import Area, Office, Unit

PROTECTED = {"CHI", "DOM", "ELD", "HEA"}
SECRET = {"DOM"}
SYNONYMS = {
    "CHI": "Criança e Adolescente; Infância; Inf. e Juv.; IJ; ECA; Menor; Ato Infracional",
    "CIV": "Civil; Cível Residual",
    "CON": "Defesa do Consumidor; Relações de Consumo; CDC; Consum.",
    "CRI": "Penal; Crime; Crim.; JECrim",
    "DIS": "PcD; Deficiência; Deficiente; PPD; PNE; Acessibilidade",
    "DOM": "Violência Doméstica e Familiar contra a Mulher; Maria da Penha; LMP; VD; VDF; Viol. Dom.",
    "EDU": "Ensino; Educ.; Creche",
    "ELD": "Idoso; Idosos; Direitos do Idoso; Estatuto do Idoso",
    "ELE": "Eleições; Eleit.",
    "ENV": "Ambiental; M. Ambiente; MA",
    "FAM": "Família e Sucessões; Fam.; Alimentos; Guarda; Paternidade",
    "HEA": "Saúde Pública; SUS; Saúde Mental; Medicamentos",
    "HUM": "DH; Direitos Constitucionais; Assistência Social",
    "LAB": "Trabalho; Trab.; CLT",
    "MIS": "Improbidade; Improbidade Administrativa; Probidade; Patr. Público; Patrimônio Público e Social; "
    "Moralidade Administrativa",
    "REG": "Registro Civil; Reg. Públicos; Retificação de Registro; Cartórios",
    "SOC": "Previdência; Previdência Social; Prev.; INSS; Aposentadoria",
    "URB": "Urbanismo; Urbanístico; Habitação; Hab. e Urb.",
}


@transaction.atomic
def create_office(**signal: Any) -> None:
    """Give a new database its office, the 18 areas and one unit."""
    if Office._meta.db_table not in connection.introspection.table_names() or Office.objects.exists():
        return
    lists = phrases.defaults()
    Office.objects.create(
        urgent_phrases="\n".join(lists["urgent"]),
        secret_phrases="\n".join(lists["domestic_violence"] + lists["child_harm"]),
    )
    Unit.objects.create(name="Promotoria de Justiça")
    Area.objects.bulk_create(
        Area(
            **area,
            synonyms=SYNONYMS[area["code"]].replace("; ", "\n"),
            protected=area["code"] in PROTECTED,
            secret=area["code"] in SECRET,
        )
        for area in starter.areas()
    )

"""An export's columns: the names that programs read, and the Portuguese that staff read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from django.db.models import TextChoices
from django.utils import translation

from petitions.office.models import Area
from petitions.records.models import Channel, Identity, Outcome, Priority, Source, State
from petitions.tables.table import LIST_SEPARATOR

PROTOCOL = "triagem_protocol"
# The titles are part of the file format, which imports must go on reading, so they are not translations.
TITLES = {
    PROTOCOL: "Protocolo (Triagem)",
    "external_id": "Número no sistema oficial",
    "received": "Recebido em",
    "day": "Dia",
    "area": "Área (código)",
    "area_name": "Área",
    "source": "Quem definiu a área",
    "municipality": "Município",
    "comarca": "Comarca",
    "unit": "Unidade",
    "channel": "Canal",
    "state": "Situação",
    "outcome": "Desfecho",
    "secondary_areas": "Áreas secundárias",
    "suggested_area": "Área sugerida",
    "clerk_area": "Área indicada no atendimento",
    "urgent": "Urgente",
    "secret": "Sigilo",
    "secret_until_screened": "Sigilo só até a verificação",
    "priorities": "Prioridade legal",
    "identity": "Tipo de identificação",
    "name": "Nome",
    "cpf": "CPF",
    "contact": "Contato",
    "unsafe_to_contact": "Contato inseguro",
    "covered": "Trechos ocultos",
    "key": "Chave de importação",
    "split_from": "Desmembrado de",
    "group": "Grupo do mesmo fato",
    "text": "Relato",  # last, so that a long one can run on into further cells
}

_CHOICES = {"source": Source, "channel": Channel, "state": State, "outcome": Outcome, "identity": Identity}
_SEPARATOR = " | "


def in_words(records: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Put labels in the place of codes."""
    areas, priorities = dict(Area.objects.values_list("code", "name")), _labels(Priority)
    labels = {name: _labels(choices) for name, choices in _CHOICES.items()}
    labels |= {"suggested_area": areas, "clerk_area": areas}
    for record in records:
        for name, words in labels.items():
            record[name] = words.get(record[name], "")
        for name, words in (("secondary_areas", areas), ("priorities", priorities)):
            record[name] = _SEPARATOR.join(words.get(code, code) for code in record[name])
        record["day"] = "/".join(reversed(record["day"].split("-")))
        record["received"] = f"{record['day']} {record['received'][11:19]}"
        yield record


def code_of(choices: type[TextChoices], cell: str) -> str:
    """The value that an export wrote as its code or as its label. Raises `ValueError` for any other."""
    codes = {label: code for code, label in _labels(choices).items()}
    return cell and choices(codes.get(cell, cell)).value


@cache
def _labels(choices: type[TextChoices]) -> dict[str, str]:
    with translation.override("pt-br"):  # whichever language the pages are in
        return {each.value: str(each.label) for each in choices}


def positions(header: Sequence[str]) -> dict[str, int]:
    """Where an export, in either language, has each column. Empty for any other file."""
    for titles in ({name: name for name in TITLES}, TITLES):
        if titles[PROTOCOL] in header:
            return {name: header.index(title) for name, title in titles.items() if title in header}
    return {}


def items(cell: str) -> list[str]:
    return list(filter(None, re.split(f"{LIST_SEPARATOR}|{re.escape(_SEPARATOR)}", cell))) if cell else []

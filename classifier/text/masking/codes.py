"""Identifiers known by their shape: e-mails, plates, phones and document numbers.

Check digits are ignored, because a mistyped CPF still points at a person.
"""

import re
from collections.abc import Iterator

from classifier.text.folding import fold, original_spans
from classifier.text.masking.words import Identifier

DIGIT_WORDS = ("zero", "uma?", "dois|duas", "tres", "quatro", "cinco", "seis|meia", "sete", "oito", "nove")

# Patterns run on folded text. Each starts at a boundary and never backtracks far, which keeps them linear.
_CONTACT = re.compile(
    r"""(?<![a-z0-9_.+-])(?:
        (?P<EMAIL>[a-z0-9_.+-]++(?:[ ]?@[ ]?|[ ]\(?arroba\)?[ ])[a-z][a-z0-9-]*+
                  (?:(?:\.|[ ](?:\.|ponto)[ ])[a-z0-9-]++)+
                 |[a-z0-9_.+-]++@[a-z]{2,}+)
      | (?P<PERFIL>@[a-z_][a-z0-9_]++(?:\.[a-z0-9_]++)*+
                  |(?:[a-z]++\.)?(?:facebook|fb|instagram|tiktok|twitter|x|linkedin|wa|t)\.(?:com|me)/\S*[\w/])
    )""",
    re.VERBOSE,
)
_CODE = re.compile(
    r"""(?<![a-z0-9])(?:
        (?P<CNPJ>[a-z0-9]{2}\.[a-z0-9]{3}\.[a-z0-9]{3}/[a-z0-9]{4}-?\d\d
                |[a-z0-9]{8}/[a-z0-9]{4}-\d\d
                |(?=[a-z0-9]{0,11}[a-z])(?=(?:[a-z]*+\d){4})(?!cpf|cep|tel|cel|fone|rg|nis|cns)
                 [a-z0-9]{8}/?[a-z0-9]{4}-?\d\d)
      | (?P<PLACA>[a-z]{3}[- ]?\d[a-z]\d\d|(?!lei|ano|art)[a-z]{3}-?\d{4})
    )(?![a-z0-9])
    | cnpj[ :.no°]{1,6}(?P<LETTERED_CNPJ>[a-z0-9]{12}-?\d\d)\b
    | placas?(?:[ ][a-z]{1,6})?:?[ ](?P<SPACED_PLATE>[a-z]{3}[ ]\d{4})\b
    | (?<!\d)(?:
        (?P<DATE>(?:\d\d?(?P<mark>[/.-])\d\d?(?P=mark)(?:19|20)?\d\d
                   |(?:19|20)\d\d(?:-\d\d-\d\d|[ /-](?:19|20)\d\d))(?![./-]?\d))
      | (?P<NUMBER>\d{3}(?:[ ]?[,.][ ]|,)\d{3}[ ]?[,.][ ]?\d{3}[ ]?[,./–-][ ]?\d\d(?!\d)
                  |(?:\+55[ ]?)?(?:\([ ]?\d{2,3}[ ]?\)[ -]{0,3})?\d++
                   (?:(?:[._]|[ ]{0,2}[/–—-][ ]{0,2}(?!\d\d?/\d\d?/)
                       |[ ]{1,2}(?!\d\d?/\d|\d{1,3}[ ]?(?:anos|dias|meses|h)\b))\d++)*+(?:-?x\b)?)
    )""",
    re.VERBOSE,
)
# Every code has a digit, so `_CODE`, which is slow, is tried only this many characters around digits.
_REACH = 30
_DIGITS = re.compile(rf"\d(?:\D{{0,{2 * _REACH}}}+\d)*+")
_LABEL = re.compile(
    r"""\b(?:(?P<CPF>cpf)|(?P<CNPJ>cnpj)|(?P<RG>rg|r\.g|identidade)|(?P<CNS>cns|sus)|(?P<NIS>nis|pis|pasep|nit)
      | (?P<CEP>cep)|(?P<TELEFONE>tel|telefones?|fone|cel|celular|whats|whatsapp|zap|contato)
      | (?P<NÚMERO>nb|beneficio|processo|autos|protocolo|matricula|cnh|ctps|titulo|conta|agencia|bo|b\.o
                  |ocorrencia|inquerito|contrato|consumidora|uc|renavam|prontuario|passaporte|pix|crm|oab)
    )(?:[ .:/-]{0,3}(?:\b(?:n|no|nr|numero|e|de|sob|o|pr|sp)\b|°))*[ .:-]{0,3}$""",
    re.VERBOSE,
)
_NOT_PERSONAL_BEFORE = re.compile(
    r"(?:\$|\b(?:leis?|decreto|portaria|resolucao|edital|pregao|art|artigo|pl|pec|nbr)\b[a-z .°]{0,16}) ?$"
)
_NOT_PERSONAL_AFTER = re.compile(r",\d\d\b| (?:de )?(?:reais|mil|pessoas|habitantes)\b|%|元")
_QUANTITY = re.compile(r"\d{1,7}\.\d\d?|\d{1,3}(?:\.\d{3})*\.000|0800.*")
_LAW = re.compile(r"\d\d?\.\d{3}/(?:19|20)\d\d")
_SHAPES = re.compile(
    r"""(?P<CPF>\d{3}\.\d{3}\.\d{3}[.-]\d\d)|(?P<CNPJ>\d{14})|(?P<CEP>\d\d\.?\d{3}-\d{3})
      | (?P<RG>\d\d?\.\d{3}\.\d{3}-?[\dx]?)|(?P<CNS>\d{3}(?:[ .]?\d{4}){3})
      | (?P<TELEFONE>(?:\+55[ ]?)?(?:\(\d{2,3}\)[ ]?|\d\d[ -])?(?:9[ .]?)?\d{4}[ -]?\d{4})""",
    re.VERBOSE,
)
_LOOK_BEHIND = 32  # characters searched for the word that says what a number is
_MIN_DIGITS, _MIN_LABELLED_DIGITS = 8, 5


def find_codes(text: str) -> Iterator[Identifier]:
    folded = fold(text)
    found = []
    if any(sign in folded for sign in ("@", "arroba", ".com/", ".me/")):
        found += [(*match.span(), "E-MAIL" if match["EMAIL"] else "PERFIL") for match in _CONTACT.finditer(folded)]
    for digits in _DIGITS.finditer(folded):
        matches = _CODE.finditer(folded, max(0, digits.start() - _REACH), digits.end() + _REACH)
        found += [(*match.span(match.lastgroup or 0), _kind(match)) for match in matches]
    found = [each for each in found if each[2]]
    spans = original_spans(text, (each[:2] for each in found))
    return (Identifier(*span, each[2]) for span, each in zip(spans, found, strict=True))


def _kind(match: re.Match[str]) -> str:
    """Name what was matched, or return "" for a date, an amount or the number of a law."""
    if not match["NUMBER"]:
        return "CNPJ" if match["CNPJ"] or match["LETTERED_CNPJ"] else "" if match["DATE"] else "PLACA"
    number = match[0]
    digits = sum(map(str.isdigit, number))
    if digits < _MIN_LABELLED_DIGITS:
        return ""
    before = match.string[max(0, match.start() - _LOOK_BEHIND) : match.start()]
    label = _LABEL.search(before)
    if label and label.lastgroup != "NÚMERO":
        return str(label.lastgroup)
    shape = _SHAPES.fullmatch(number)
    if _NOT_PERSONAL_AFTER.match(match.string, match.end()) or _QUANTITY.fullmatch(number):
        return ""
    if label:
        return "NÚMERO"
    if (_NOT_PERSONAL_BEFORE.search(before) and digits <= 9) or _LAW.fullmatch(number):
        return ""
    return str(shape.lastgroup) if shape else "NÚMERO" if digits >= _MIN_DIGITS else ""

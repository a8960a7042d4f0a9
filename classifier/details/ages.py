"""The harmed person's age: telling ages from lengths of time, then scoring whose each one is."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import chain, islice
from typing import NamedTuple

from classifier.details.context import ACCUSED, MAX_CANDIDATES, SENDER, VICTIM, Context, Found, cues, kinds
from classifier.text.masking.lexicon import Kind
from classifier.text.masking.words import describe

ADULT, ELDERLY, OLDEST = 18, 60, 120

_UNITS = "um dois tres quatro cinco seis sete oito nove dez onze doze treze quatorze quinze dezesseis dezessete"
_TENS = "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa cem"
_NUMBERS = {
    **{word: n for n, word in enumerate(f"{_UNITS} dezoito dezenove".split(), 1)},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
    **{"uma": 1, "duas": 2, "catorze": 14, "cento": 100},
}
_MONTHS = "jan fev mar abr mai jun jul ago set out nov dez".split()  # noqa: SIM905
_WORD = "|".join(sorted(_NUMBERS, key=len, reverse=True))
_QUANTITY = re.compile(
    rf"""\b(?:(?<![\d][.,/:-])(?P<digits>\d{{1,3}})(?![.,/:-]?\d)(?:[ ]\([a-z ]+\))?
            |(?P<words>(?:{_WORD})(?:[ ]e[ ](?:{_WORD}))?)\b)
        (?:[ ]?(?:(?P<years>anos?|aninhos?|primaveras)|(?P<months>mes|meses|mesinhos)|(?P<days>dias?|semanas?))\b
          |(?P<short>a\b))?""",
    re.VERBOSE,
)
_BIRTH = re.compile(
    r"""\b(?:nasc\w*|d\.?n)\b[^\d\n]{1,22}
        (?P<day>\d\d?)o?(?:[/.-]|[ ]de[ ])(?P<month>\d\d?|[a-z]{4,9})(?:[/.-]|[ ]de[ ])(?P<year>\d{4}|\d\d)\b""",
    re.VERBOSE,
)
_ABOUT = r"(?:(?:apenas|so|ja|hoje|agora|quase|uns|cerca de|aproximadamente|mais ou menos|meus|seus) )*"
_HAS = re.compile(
    rf"""\b(?:tem|tenho|(?:es)?t(?:a|ou?)[ ](?:\w+[ ])?com|complet(?:ou|ei|ar|a)|fez|fiz|vai[ ]fazer|possui|conta)
        [ ]{_ABOUT.replace(" ", "[ ]")}$""",
    re.VERBOSE,
)
_DESCRIBES = re.compile(rf"(?:,? \b(?:(?:hoje|atualmente|agora|ja|ambos) )?(?:de|com)|,| ?\(| [–—-]) ?{_ABOUT}$")
_AGE_LABEL = re.compile(r"\b(?:idade|quantos anos)\b(?! (?:max|min))")
_OF_AGE = re.compile(r" de (?:idade|vida)\b")
_NOT_AN_AGE_BEFORE = re.compile(
    r"""\b(?:ha|a|faz|fazem|por|durante|desde|ate|apos|aos|tinha|era|mais|menos|acima|abaixo|partir|depois|antes
        |(?:maior|menor)es|maior|pena|prazo|periodo|contrato|garantia|espera|atraso|demora|fila|gravida|gestante
        |gestacao|relacionamento|casamento|uniao|maxima|minima|longo|cerca|casei|casou|comecei|morreu|faleceu)
        (?:[ ](?:de|dos|os|com|uns|quase))*[ ]$""",
    re.VERBOSE,
)
_NOT_AN_AGE_AFTER = re.compile(
    r" (?:atras|a \d|sem|ou mais"
    r"|de (?:contrib|uso|casad|servico|trabalho|carteira|empresa|prisao|luta|exp))"
)
_DURATION_AFTER = re.compile(r" (?:ja )?(?:que|esperando|aguardando|na fila|de (?!idade|vida))")
_BARE_END = re.compile(r" ?(?:[.,;)\n]|$)| (?:e|mas|que|ta|esta|foi|nao|ja)\b(?! (?:\d|meia))")

_PEOPLE = cues(
    writer=rf"tenho|estou|to|sou|eu|fiz|completei|nasci|chamo|meu nome|compareceu?|{SENDER}",
    other=rf"{ACCUSED}|ex[- ](?:marido|companheiro|namorado|esposo|mulher)|ex|testemunha",
    unlikely=r"""padrasto|madrasta|companheiro|namorado|genro|nora|cuidadora?|motorista|patrao|professora?|dono
        |responsavel|assessora?|vereadora?|conselheir[oa]""",
    victim=rf"{VICTIM}|menor|menin[oa]s?|guria?|garot[oa]|bebes?|nenem?|lactente|recem.nascid[oa]|infante|pia",
    relative=r"""(?:filh|fi|net|sobrinh|entead|afilhad|sogr|ti|prim|vizinh|espos|bisnet)(?:inh)?[oa]s?|mae|pai|avos?
        |genitora?|vo|bisavo|irma|irmao|marido|madrinha|padrinho|cacula|senhora?|sra?|dona|jovem|moca|rapaz|homem|mulher
        |moradora?|residente|trabalhadora?|pessoa|pres[oa]|detent[oa]|aposentad[oa]|viuv[oa]|brasileir[oa]""",
    pronoun=r"el[ea]",
)
_WEIGHTS = {
    "victim": 3.0, "relative": 2.0, "someone": 2.0, "writer": 1.5, "sender": 0.5, "unlikely": -1.0, "other": -4.0,
}  # fmt: skip
MIN_SCORE, MATTER, PROTECTED_AGE, NAMED_AGE = 1.0, 0.5, 1.5, 0.75
_CHILDHOOD = re.compile(r"\b(?:crianca|adolescente|menor|menin[oa]|bebe)\b")
_OLD_AGE = re.compile(r"\b(?:idos[oa]|velh(?:inh)?[oa])\b")
_HARMS = r"(?:agr[ie]d|bat[ei]|amea[cç]|empurr|xing|maltrat|espanc|persegu|humilh|assedi|abus|expuls|tranc)\w*"
_DOES_HARM = re.compile(
    rf"[^.]{{0,40}}?\b(?:(?:me|[ao]|nos) {_HARMS}"
    r"|(?<!foi )(?<!sendo )(?<!e )(?:agride|bate|ameaca|maltrata|abusa)\b"
    r"|fica com o (?:cartao|dinheiro|beneficio)|usa drogas|e usuari[oa] de|nao quer (?:cuidar|assumi))"
)
_WRITER_IS_HARMED = re.compile(rf"\b(?:me {_HARMS}|(?:fui|sou) (?:{_HARMS}|vitima)|me matar)\b")
_DEPENDANT = r"(?:meu|minha) (?:filh[oa]|net[oa]|mae|pai|avo|irmao?|ti[oa]|sogr[oa]|vizinh[oa]|marido|esposa)"
_ON_BEHALF = re.compile(
    rf"""\b(?:cuido[ ]d|em[ ]nome[ ]d|(?:pedir|escrevo|falar|venho)[ ](?:pel[oa]|por|sobre)[ ]m
        |sou[ ](?:a[ ]|o[ ])?(?:mae|pai|avo|filh[oa]|vizinh[oa]|ti[oa])[ ]d
        |{_DEPENDANT.replace(" ", "[ ]")}\b[^.]{{0,40}}?\b(?:precisa|necessita|sofre|apanha|aguarda|espera|acamad
            |autista|cadeirante|nao[ ]consegue|(?:es)?ta[ ]sem
            |(?:foi|e|sendo)[ ](?:agredid|abandonad|maltratad)))""",
    re.VERBOSE,
)
_BYSTANDER = re.compile(r"\b(?:temos|tivemos|tenho|possui|tem) (?:\w+ ){1,3}$")
_DESCRIBES_WRITER = re.compile(r"\b(?:sou|eu)\b(?!.*\b(?:d[aeo]|meu|minha)\b)")
_WITNESS = re.compile(r"\b(?:na frente|na presenca|diante) d[aeo]s? [\w ,]{1,30}$")


class Age(NamedTuple):
    years: int
    start: int
    end: int
    whose: str  # a key of `_WEIGHTS`


def find_age(context: Context, today: date) -> Found[int] | None:
    """In whole years, so a baby's is 0."""
    ages = islice(chain(_stated(context), _from_births(context, today)), MAX_CANDIDATES)
    scored = [(_score(context, age), age) for age in ages if 0 <= age.years <= OLDEST]
    score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return context.found(*best[:3]) if best and score >= MIN_SCORE else None


def _score(context: Context, age: Age) -> float:
    score = _WEIGHTS[age.whose] + MATTER * context.is_matter(age.start)
    if age.whose in ("writer", "sender"):
        if _WRITER_IS_HARMED.search(context.folded):
            score += 2.5
        elif _ON_BEHALF.search(context.folded) or context.subject(len(context.folded) - 1) == "victim":
            return 0
    elif age.years >= ADULT and _DOES_HARM.match(context.after(age.end, 80)):
        return 0
    elif _WITNESS.search(context.before(age.start, 50)):
        return MIN_SCORE
    elif _BYSTANDER.search(_DESCRIBES.sub(" ", context.before(age.start, 50))):
        score -= 1
    if age.years < ADULT:
        score += PROTECTED_AGE + NAMED_AGE * bool(_CHILDHOOD.search(context.folded))
    elif age.years >= ELDERLY:  # of two, such as a carer and her mother, the elder
        score += PROTECTED_AGE + NAMED_AGE * bool(_OLD_AGE.search(context.folded)) + age.years / 1000
    return score


def _stated(context: Context) -> Iterator[Age]:
    for match in _QUANTITY.finditer(context.folded):
        is_bare = not (match["years"] or match["months"] or match["days"])
        if is_bare and not (match["digits"] and _BARE_END.match(context.folded, match.end())):
            continue
        if whose := _whose_if_age(context, match, is_bare=is_bare):
            number = int(match["digits"] or sum(_NUMBERS.get(word, 0) for word in match["words"].split()))
            years = number // 12 if match["months"] else 0 if match["days"] else number
            yield Age(years, *match.span(), whose)


def _whose_if_age(context: Context, match: re.Match[str], *, is_bare: bool) -> str | None:
    start, end = match.span()
    before, after = context.before(start, 100), context.after(end, 30)
    if _AGE_LABEL.search(context.label(start)) and re.search(r"(?:^|[:?]) *$", before):
        return _whose_field(context, start)
    if before.endswith("idade "):
        return _whose(context, start)
    if _NOT_AN_AGE_BEFORE.search(before) and not _HAS.search(before):
        return None
    is_infant = bool(match["months"] or match["days"])
    if _OF_AGE.match(after):
        return _whose(context, start)
    if verb := _HAS.search(before):
        is_age = not (_NOT_AN_AGE_AFTER.match(after) or _DURATION_AFTER.match(after))
        is_age &= bool(_PEOPLE.search(before)) or _follows_name(context, start - len(verb[0]))
    elif link := _DESCRIBES.search(before):
        subject = before[: link.start()]
        is_near = bool(_PEOPLE.search(" ".join(subject.split()[-1 if is_bare or is_infant else -3 :])))
        # "Eu, Severino, pedreiro, 61 anos"
        is_apposition = "," in link[0] and not is_infant and bool(_PEOPLE.search(subject))
        is_age = is_near or is_apposition or _follows_name(context, start - len(link[0]))
        is_age &= not _NOT_AN_AGE_AFTER.match(after)
        if is_bare and not match["short"]:  # "(83)", "minha mãe de 79", but neither "(41) 9…" nor "Rua Lima, 77"
            is_age &= link[0].strip(" ,") in ("(", "de") and not re.match(r"\) ?\d", after)
    else:
        return None
    whose = _whose(context, start) if is_age else None
    return None if is_infant and whose in ("writer", "unlikely", "other") else whose


def _follows_name(context: Context, position: int) -> bool:
    word = (re.findall(r"[^\W\d_]+", context.written(position - 30, position)) or [""])[-1]
    kind, is_capitalised = describe(word or ".").kind, word[:1].isupper()
    return kind is Kind.NAME or (is_capitalised and (len(word) == 1 or kind not in (Kind.WORD, Kind.OTHER)))


def _whose(context: Context, position: int) -> str:
    """By the last word for a person. A pronoun or a mere name stands for someone before it."""
    people = kinds(_PEOPLE, context.before(position, 100))
    if people[-2:] == ["other", "relative"] and re.search(r"\bsra?\b", context.before(position, 50)):
        people.pop()  # "o agressor, Sr. João"
    if "writer" in people[-2:] and _DESCRIBES_WRITER.search(context.before(position, 50)):
        return "writer"  # "sou aposentada, 71 anos"
    if people and people[-1] != "pronoun":
        return people[-1]
    earlier = kinds(_PEOPLE, context.folded[max(0, position - 200) : position])
    others = [kind for kind in earlier if kind not in ("pronoun", "writer")]
    return others[-1] if people and others else "someone"


def _whose_field(context: Context, position: int) -> str:
    subject = context.subject(position)
    return subject if subject in _WEIGHTS else "someone"


def _from_births(context: Context, today: date) -> Iterator[Age]:
    for match in _BIRTH.finditer(context.folded):
        month = match["month"]
        if month.isdigit() or month[:3] in _MONTHS:
            birthday = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1, int(match["day"])
            year = int(match["year"])
            if year < 100:  # the latest year that ends so
                year = today.year - (today.year - year) % 100
            is_field = ":" in match[0]
            whose = (_whose_field if is_field else _whose)(context, match.start("day"))
            years = today.year - year - ((today.month, today.day) < birthday)
            yield Age(years, *match.span(), whose)

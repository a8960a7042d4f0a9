"""The formalities of a document, which say nothing of its case: denied fields, cited laws and standing notices.

Each rule is narrow. What it leaves in can raise a false alarm, but what it wrongly takes out could hide a threat.
"""

import re
from collections.abc import Iterator

from classifier.screening.forms import FIRST_PERSON, NARRATIVE, Span, blank_all, without_denied_fields

# A sentence goes on over a wrapped line, and past the dots in "art. 5º" and "Lei 8.069".
_SENTENCE = re.compile(
    r"""(?=\S)(?: [^.!?\n]++ | \.(?=\S) | (?<=\b(?i:art|inc))\. | (?<=\b[nN])\.
    | (?<=[\dº°A-Z])\.(?=[ ][A-ZÀ-Ú])(?:(?<=[Aa]rt\.[ ]...)|(?<=[Aa]rt\.[ ]....)|(?<=[Aa]rt\.[ ].....))
    | \n(?=[> ]{0,4}[a-zà-ú]) | (?<=:)\n++(?=\s*["“]) | [?!]\s+(?=(?i:ligue|disque|denuncie)\b) )*+[.!?]?""",
    re.VERBOSE,
)
_LAW = r"(?:arts?\.|artigos?\b|lei\b|c[óo]digo\s(?:penal|civil|de)|estatuto|constitui[çc][ãa]o|s[úu]mula|ECA\b)"
_COURT = r"(?:ST[FJ]|TS[ET]|TJ-?[A-Z]{2}|TR[FT]|REsp|Rel\.)"
_STATES = (
    r"(?:disp[õo]em?|prev[êe]|estabelecem?|preceitua|define|tipifica|pune|assegura|garante|determina|prescreve"
    r"|considera|conceitua|obriga|imp[õo]e|autoriza|criminaliza|veda|in\sverbis)\b"
)
_QUOTATION = re.compile(rf"""["“][^"“”]{{20,1500}}["”][\s.]{{0,4}}\([^()]{{0,30}}\b(?:(?i:{_LAW})|{_COURT})""")
_CITED_LAW = re.compile(
    rf"""^\W*(?: art(?:igo|\.)?\s*\d+[º°]?(?:-[a-z])?(?:[.:]|\s[-–]|\s(?-i:[A-Z][a-zà-ú]*\s))
               | §\s*\d | par[áa]grafo\s[úu]nico | pena\s?[-–:] | ementa\b)
    | \b{_LAW}(?:[^,]{{0,70}}|[^,]{{0,40}},[^,]{{0,40}},[^,]{{0,40}})(?<!\bque)(?<!\be)\s{_STATES}
    | \b{_STATES}\s[oa]\s{_LAW}[^:]{{0,70}}(?::|\bque\b)
    | \b{_LAW}.{{0,80}}(?:\b(?:considera-se|configura\scrime|é\s(?:crime|dever|obrigat[óo]ri[oa]))\b|:\s*["“])""",
    re.IGNORECASE | re.VERBOSE,
)
_CONDITION = (
    r"(?:em|nos?) (?:casos?|situa[çc](?:[ãa]o|[õo]es)) (?:de|que|em que)|se (?:voc[êe]|houver|algu[ée]m)"
    r"|caso (?:haja|voc[êe]|esteja)|havendo"
)
_ADVICE = r"ligue|disque|acione|procure|denuncie|dirija-se|n[ãa]o (?:use|utilize)"
_NOTICE = re.compile(
    rf"\b(?:{_CONDITION})\b.{{0,200}}\b(?:{_ADVICE})\b|\b(?:{_ADVICE})\b.{{0,80}}\b(?:{_CONDITION})\b"
    rf"|^[^,]{{0,80}}(?:\?|[ée] crime[.!:,])\s+(?:ligue|disque|denuncie)\b",
    re.IGNORECASE | re.DOTALL,
)
# Where a sentence turns from the rule to the case.
_THE_CASE = re.compile(
    rf"""{FIRST_PERSON.pattern}
    | \b(?:mas|por[ée]m|contudo|entretanto|todavia|mesmo[ ]assim|no[ ](?:presente[ ])?caso(?![ ]de)|como[ ][ée]
    | e[ ][oa][ ](?:paciente|idos[oa]|crian[çc]a|v[íi]tima)|segue|continua|permanece|aguarda|encontra-se
    | el[ea]s?|hoje|ontem|agora|amanh[ãa]|est[áa]|est[ãa]o|foi|foram|vai|disse|\w{{3,}}(?:ou|iu|aram)
    | requerente|requerid[oa]|noticiante|noticiad[oa]|declarante)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# Laws and notices speak of nobody in particular.
_SOMEONE = re.compile(
    r"\b(?:te|(?:[dn]?[oa]|pel[oa])\s+(?:ex|marido|esposa|companheir[oa]|namorad[oa]|vizinh[oa]|[mp]adrast[oa]"
    r"|pai|m[ãa]e|filh[oa]|irm[ãa]o?|ti[oa]|av[ôóo]|net[oa]|genro|homem|rapaz))\b",
    re.IGNORECASE,
)
_YOU_ARE = re.compile(r"(?:voc[êe]|conhece|algu[ée]m|^)\W*$", re.IGNORECASE)
_DENIAL = re.compile(
    r"""\b(?:n[ãa]o\s+(?:h[áa]|houve|existe|corre|corro|apresenta)|sem|nega|inexiste)\s+
    (?:(?:qualquer|nenhuma?|relato\s+de|not[íi]cia\s+de)\s+)?
    (?:risco|perigo|amea[çc]as?|idea[çc][ãa]o)\s+(?:(?:iminente|imediato|atual)\s+)?
    (?:de\s+(?:vida|morte|suic[íi]dio)|[àa]\s+vida|suicida)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_FIGURE_OF_SPEECH = re.compile(
    r"\b(?:[mts]e\s+)?mat\w{1,5}\s+de\s+(?:trabalhar|estudar|rir|susto|vergonha|saudades?|t[ée]dio|inveja|orgulho)\b",
    re.IGNORECASE,
)
_MAY_BE_GENERAL = re.compile(
    rf"§|\b(?:{_LAW}|art\b|par[áa]grafo|pena\b|ementa|{_ADVICE})", re.IGNORECASE
)  # most texts have none of these, and are spared the rest


def without_formalities(text: str) -> str:
    """The text with them blanked, so that offsets hold for both."""
    text = without_denied_fields(text)
    for pattern in (_DENIAL, _FIGURE_OF_SPEECH):
        text = blank_all(text, (found.span() for found in pattern.finditer(text)))
    laws = (q for q in _QUOTATION.finditer(text) if not FIRST_PERSON.search(q[0]) and not NARRATIVE.search(q[0]))
    text = blank_all(text, (quotation.span() for quotation in laws))
    return blank_all(text, _general_statements(text)) if _MAY_BE_GENERAL.search(text) else text


def _general_statements(text: str) -> Iterator[Span]:
    for sentence in _SENTENCE.finditer(text):
        words = sentence[0]
        if (found := _CITED_LAW.search(words) or _NOTICE.search(words)) and not _SOMEONE.search(words):
            turns = (turn.start() for turn in _THE_CASE.finditer(words, found.start()))
            end = next((at for at in turns if not _YOU_ARE.search(words, max(0, at - 12), at)), len(words))
            if found.re is _NOTICE and (comma := words.find(",", found.end(), end)) >= 0:
                end = comma  # a plea reads like a notice, and then goes on to the facts
            if end >= found.end():
                yield sentence.start() + found.start(), sentence.start() + end

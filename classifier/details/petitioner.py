"""The petitioner's name and contact. Only what the text gives as the writer's own is taken."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from classifier.details.context import ACCUSED, MAX_CANDIDATES, SENDER, Context, cues, kinds
from classifier.text.folding import fold
from classifier.text.masking.codes import find_codes
from classifier.text.masking.lexicon import Kind
from classifier.text.masking.names import find_names
from classifier.text.masking.words import PARTICLES, Words

_ASKS_FOR_SECRECY = re.compile(
    r"""\banonim(?:[oa]|ato|amente)\b(?![^\n:?]{0,20}[:?]\s*nao\b)
      | \bnao[ ](?:\w+[ ]){1,3}(?:me[ ]identificar|se[ ]identificar|identificad[oa])\b
      | \bnao[ ](?:\w+[ ]){0,2}(?:divulg|revel|coloqu|pon|fal|cit|inform)\w+[ ](?:o[ ])?meus?[ ](?:nome|dados)
      | \bmeus?[ ](?:nome|dados)[ ](?:nao[ ](?:apare|sej)|(?:\w+[ ]){0,3}(?:sigilo|segredo|preservad))
      | \b(?:pe[cd]\w+|solicit\w+|quero|requer|desej\w+|manter|mantenham?)[ ](?:\w+[ ]){0,2}sigilo\b
        (?![^\n:?]{0,30}[:?]\s*nao\b)
      | \bsigilo\w*[^\n:?]{0,30}[:?]\s*sim\b | \bidentidade[ ](?:seja[ ])?preservada""",
    re.VERBOSE,
)
_TITLE = r"(?:(?:[oa] )?(?:sra?|senhora?|dona)\.? |[oa] )?"
# What comes just before the name, surest first.
_INTRODUCTIONS = re.compile(
    rf"""(?:\b(?P<said>meu[ ]nome[ ]e:?|me[ ]chamo|chamo-me|eu,|quem[ ](?:\w+[ ])?(?:escreve|fala)[ ]e|aqui[ ]e|sou
                      |compareceu?(?:[ ][^\n,.]{{0,40}}?)??|(?:{SENDER})(?:\(a\))?:
                      |(?<=\b[oa][ ])(?:declarante|noticiante|requerente),?)[ ]+
          |(?P<field>\bnome(?:[ ]completo)?(?:[ ]d[oa][ ][a-z()]+)?):[ ]*
          |^[> ]*(?P<header>de|from):[ ]*"?
          |(?P<closing>\b(?:atenciosamente|att|cordialmente|respeitosamente|grat[oa]|obrigad[oa]|agradeco|abracos?
                         |assinado|ass))[,.:!]*\s+
        ){_TITLE.replace(" ", "[ ]")}""",
    re.VERBOSE | re.MULTILINE,
)
_PARTY = re.compile(
    r"^[ ]*(?=[^\n,\d]{5,70}, (?:\d\d anos, )?(?:brasileir[oa]|[^\n]{0,80}\bdomiciliad[oa]))", re.M
)
_SENDERS_ADDRESS = re.compile(r"[^\n\d:,.]{5,60}\n(?:rua|av|avenida|travessa|cpf|tel)\b")
_LAST_LINES = re.compile(r"\n[ ]*(?=[^\n\d:,.]{5,60}(?:\n[^\n]{0,70}){0,3}\s*$)")
_RANKS = ("said", "field", "party", "header", "closing", "signature")
# Those who sign for a body or a client, or only pass the petition on.
_OFFICIAL = re.compile(
    r"""\b(?:oab|advogad[oa]|conselh\w+|promotori?a?|oficial|assessor\w*|assistente[ ]social|diretora?|delegad[oa]
        |chefe|presidente|psicolog[oa]|coordenador\w*|secretari[oa]|ouvidori?a?|cress|crm|crp|protocolo|gabinete|analista|escriva\w*)\b
      | \.(?:gov|mp|jus|leg|def|adv)\.br\b""",
    re.VERBOSE,
)
_REPRESENTED = re.compile(r"[^\n]{0,200}?\b(?:representad|assistid)[oa] (?:\w+ ){0,3}por\b")
_OWNERS = cues(
    writer=r"""meus? (?:\w+ )?(?:telefone|fone|tel|celular|cel|numero|contatos?|zap|whats\w*|e-?mail)
        |me (?:lig|cham|retorn|contat|avis|respond)\w+|(?:falar|contato) comigo|(?:para|pra) retorno|resposta""",
    other=rf"del[ea]s?|{ACCUSED}|vitima|empresa|loja|escola|testemunha|marido|vizinh[oa]|sra?|liguei|ligaram|para:|cc",
)
_CONTACT_LABEL = re.compile(r"\b(?:telefones?|fone|tel|celular|contatos?|whats\w*|e-?mail)\b")
_PHONE = re.compile(r"(?:\+?55 ?)?\(?\d\d\)?[ -]?(?:9[ .]?)?\d{4}[ -]?\d{4}")
_MAY_HAVE_CONTACT = re.compile(r"@|\d{4}[ -]?\d{4}")
_NAME_LENGTH, _BESIDE = 80, 160  # characters


class Name(NamedTuple):
    rank: int
    text: str
    end: int


def asks_for_secrecy(text: str) -> bool:
    """Whether its writer asks not to be identified."""
    return _ASKS_FOR_SECRECY.search(Context(text).folded) is not None


def find_petitioner(context: Context) -> tuple[str | None, str | None]:
    """The name and the contact. Someone who asks not to be identified has neither."""
    names = list(_names(context))
    best = min(names, key=lambda name: name.rank, default=None)
    # The same person may sign too, and with more of their name.
    own = [name for name in names if best and fold(name.text).split()[0] == fold(best.text).split()[0]]
    contact = _contact(context, own) if _MAY_HAVE_CONTACT.search(context.folded) else None
    if not (best or contact) or _ASKS_FOR_SECRECY.search(context.folded):
        return None, None
    fullest = (name.text for name in own if best and fold(name.text).startswith(fold(best.text)))
    return max(fullest, key=len, default=None), contact


def _names(context: Context) -> Iterator[Name]:
    text = context.folded
    introductions = islice(_INTRODUCTIONS.finditer(text), MAX_CANDIDATES)
    starts = [(str(match.lastgroup), match.end()) for match in introductions]
    if party := _PARTY.search(text):  # a later one is the other side
        starts.append(("party", party.end()))
    if _SENDERS_ADDRESS.match(text):
        starts.append(("signature", 0))
    starts += [("signature", match.end()) for match in _LAST_LINES.finditer(text, max(0, len(text) - 300))]
    # A thread's first message is its last header.
    for kind, start in sorted(starts, key=lambda each: -each[1] if each[0] == "header" else each[1]):
        if not (name := _name_at(context, start, is_labelled=kind in ("field", "party"))):
            continue
        end = start + len(fold(name))
        following = text[end : end + 70]
        if kind == "field":
            is_own = context.subject(start) == "sender" or not (context.subject(start) or _is_about_other(text))
        elif kind == "party":
            is_own = not _REPRESENTED.match(text, end) and context.subject(start) in ("", "sender")
        elif kind == "said":
            is_own = not _OFFICIAL.search(following[:30])
        else:
            is_own = not _OFFICIAL.search(text, start, context.line(end)[1] if kind == "header" else end + 70)
            is_own &= kind == "header" or not re.match(r" [a-z]+ [a-z]+ ", context.written(end, end + 40))
            is_own &= kind != "signature" or (" " in name and not context.label(start))
        if is_own:
            yield Name(_RANKS.index(kind), _capitalised(name), end)


def _is_about_other(text: str) -> bool:
    """Whether a bare "Nome:" may be that of the person whom a report describes."""
    return bool(
        re.search(rf"\b(?:relatorio|ficha|prontuario|encaminhamento)\b|\b(?:{SENDER})\b[^\n:]{{0,20}}:", text)
    )


def _name_at(context: Context, start: int, *, is_labelled: bool) -> str:
    """The name that begins here, as masking would find it."""
    lead = "nome: " if is_labelled else "sou "
    rest = context.written(start, min(context.line(start)[1], start + _NAME_LENGTH))
    first = next(find_names(Words(lead + rest)), None)
    if not first or first.start != len(lead):
        return ""
    name = rest[: first.end - len(lead)]
    # Masking would rather cover a word too many. An offer needs a word that is mostly a name.
    return name if any(word.kind in (Kind.NAME, Kind.NAME_LIKE) for word in Words(name)) else ""


def _capitalised(name: str) -> str:
    if not (name.isupper() or name.islower()):
        return " ".join(name.split())
    return " ".join(word if word in PARTICLES else word.title() for word in name.lower().split())


def _contact(context: Context, names: list[Name]) -> str | None:
    """The first phone or e-mail address that is the writer's."""
    text = context.folded
    for start, end, kind in sorted(find_codes(text)):
        is_contact = kind in ("TELEFONE", "E-MAIL") or (kind == "NÚMERO" and _PHONE.fullmatch(text, start, end))
        if not is_contact or _OFFICIAL.search(text, start, end):
            continue
        before, label = context.before(start, 70), context.label(start)
        owners = kinds(_OWNERS, before)
        since_name = [text[name.end : start] for name in names if 0 <= start - name.end < _BESIDE]
        if owners:
            is_own = owners[-1] == "writer" and not (kind == "NÚMERO" and "protocolo" in before)
        elif _CONTACT_LABEL.search(label) and context.subject(start):
            is_own = context.subject(start) == "sender"
        elif kind == "NÚMERO" and not _CONTACT_LABEL.search(before[-25:]):
            is_own = False
        else:
            is_last = bool(names) and len(text) - end < 10 and bool(_CONTACT_LABEL.search(before[-25:]))
            is_own = is_last or any(not kinds(_OWNERS, gap) and not _OFFICIAL.search(gap) for gap in since_name)
        if is_own:
            return context.written(start, end)
    return None

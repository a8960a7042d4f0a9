"""Choosing the municipality of the facts: each mention is scored by where it stands and the words before it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from classifier.details.context import ACCUSED, MAX_CANDIDATES, Context, Found, cues, kinds
from classifier.details.gazetteer import Gazetteer, Mention

MIN_SCORE = 1.0
PROSE, MATTER, UNLISTED = 1.75, 1.5, -1.0
PARTYS_ADDRESS, SUBJECT_LINE = 1.5, 4.0
# An account says early where it happened, and tends to say it again. Only mentions that score `LIKELY` count.
LIKELY, FIRST, REPEATED = 2.5, 1.0, 0.5
NEAR, CLAUSE, FAR_SHARE = 35, 100, 0.3  # a cue counts in full within so many characters of the name

_LIVES = r"mor[oa](?:m|mos|ndo|r|dora?|dores)?|resid(?:[eoa]|em|imos|indo|entes?)|viv(?:[eo]|em|emos|endo|er)"
_CUES = cues(
    move=r"mud\w+(?:-[sm]e)? (?:\w+ ){0,2}(?:para|pra)|(?:vim|viemos|veio|vieram) (?:morar|para|pra)",
    origin=r"(?<!veio )(?:transferid|encaminhad)[oa]s? d[eo]|procedente",
    facts=r"""ocorr(?:eu|e|em|eram|id[oa]s?|endo)|acontec(?:e|eu|em|endo)|se deu|fatos?
        |(?:caso|problema) e|isso foi""",
    site=r"""situad[oa]|localizad[oa]|fica|funciona|opera|instalad[oa]|fiscalizacao|vistoria|inspecao|diligencia
        |bairro|distrito|rural|interior|sitio|chacara|fazenda|assentamento|comunidade|aldeia|vila|jardim|loteamento
        |localidade|municipio|prefeitura|prefeit[oa]|camara|vereadora?|municipal|escola|colegio|creche|cmei|ubs|upa
        |posto|postinho|asilo|abrigo|penitenciaria|presidio(?: regional)?|cadeia""",
    here=r"""aqui|(?:hoje|agora|atualmente)(?= (?:eu )?(?:mor|viv|resid|est))
        |[nd]?est[ea] (?:cidade|municipio)|nossa cidade""",
    lives=rf"{_LIVES}|domiciliad[oa]|(?:sou|somos) d[ae]|minha cas(?:inh)?a",
    birth=r"nasc\w+|natural|naturalidade|ao mundo|criad[oa]|me criei|cresci|terra natal",
    past=r"""mor(?:ei|ou|ava|avam|avamos)|viv(?:i|eu|ia|iamos)|residi[ua]|casei|casamos|trabalh(?:ei|ou|ava)|estudei
        |(?:vim|veio|viemos|vieram|vind[oa]s?|trazid[oa]s?|oriund[oa]s?|sai|saiu|saimos|mud\w+) d[eao]
        |passei|antes|antigamente|na epoca|quando (?:era|eu era|jovem|moc[oa])|falecid[oa]|morreu|faleceu""",
    habit=r"\w{3,}ava(?:m|mos)?|era|ja (?:\w+ )?\w+(?:ei|ou|amos)",
    journey=r"""lev(?:ad[oa]s?|ar|aram|ei|ou|amos|o|a)|encaminh(?:ad[oa]s?|aram|ou)|transferid[oa]s?|transferencia
        |mand(?:aram|am|ou)|viaj\w+|viagem|desloc\w+|ir|fui|fomos|vou|foi (?:parar|embora|para|pra)|buscar
        |lig(?:uei|a|ou)|procurei|escrevo|transporte|ambulancia|van|sumiu|fugiu|passeio|ferias""",
    care=r"""hospital|santa casa|uti|iml|pronto.socorro|internad[oa]|trat(?:amento|a|ou|ar)|consultas?|exames?
        |hemodialise|quimio\w*|radioterapia|cirurgia|especialista|\w+logista|medic[oa]|deu entrada|atendid[oa]""",
    work=r"""(?:trabalh(?:[oa]|ando)|servico|estud[oa])(?= \w+ $)|vendo
        |(?:sou|e) (?:professora?|motorista|enfermeir[oa]|pedreiro)""",
    seat=r"""sede(?! do municipio)|sediad[oa]|escritorio|matriz|central|atendimento|registrad[oa]
        |(?:empresa|firma|banco|plano|construtora|produtora|fornecedora?) (?:e )?de(?= $)""",
    authority=r"""promotori?a?s?|comarca|forum|vara|juiz[oa]?|defensoria|ministerio publico|regional|nucleo|procon
        |ouvidoria|delegacia|superintendencia|gaeco|tribunal|capital|advogad[oa]""",
    contrast=r"""embora|apesar de|como em|diferente d\w+|ao contrario d\w+|(?:cidade |na )vizinha
        |perto|ate|saida para""",
)
_WEIGHTS = {
    "move": 1.5, "origin": 1.0, "facts": 2.5, "site": 1.0, "here": 1.25, "lives": 0.0, "birth": -4.0, "past": -2.5,
    "habit": -1.25, "journey": -2.0, "care": -1.25, "work": -1.5, "seat": -2.5, "authority": -2.0,
    "contrast": -1.5,
}  # fmt: skip
_CANCELLED_BY_A_HOME = ("birth", "past", "habit", "journey", "care", "work", "authority")
_NEW_CLAUSE = re.compile(r".*\b(?:mas|porem|so que|pois|porque|entretanto|contudo|e (?=hoje|agora|desde))")
_IN = re.compile(r"\b(?:em|n[ao]|de|d[ao]) $")
_TOWARDS = re.compile(r"\b(?:para|pra)(?: [ao])? $")
_AND = re.compile(r"(?:/[a-z]{2})?,? (?:e|ou)(?: depois| tambem)? (?:em |de |para )?")
# Where a relative or the accused is. Parents and grandparents are left out, since they are so often the harmed.
_SOMEONE_ELSE = re.compile(
    rf"""\b(?:(?:filh|irm|prim|cunhad|sobrinh|amig|net|outr)(?:[oa]|ao)s?|parentes?|familiares|dono|ex|genitora?
            |o[ ]pai|a[ ]mae|assessora?|{ACCUSED})\b
        (?P<between>[^.;]{{0,45}}?)\b(?:{_LIVES}|esta|estao|ta|ficou|foi|radicad\w+|e[ ]de|pres[oa]|pena|casa)\b
        [ \w]{{0,14}}$""",
    re.VERBOSE,
)
_WRITER_LIVES = re.compile(r"\b(?:moro|resid[oa]|vivo|sou|estou)\b[ \w]{0,22}$")
_BUT = re.compile(r"[^.]{0,40}?(?:\. )?\b(?:mas|porem|so que)\b")
_COMPARISON = re.compile(
    r",? (?:ao contrario|por exemplo|nunca|tem vaga|(?:\w+ ){0,3}(?:funciona|tem|existe|conseguiu|normal)\W*$)"
)
_SET_OFF = re.compile(r"(?:^ ?|, )em $")  # "Em Matinhos, …", "na casa ao lado, em Gurupi"
_WHERE = re.compile(r"(?:/[a-z]{2})?,? (?:que e |cidade )?onde (?:\w+ ){0,3}(?:mor[oa]|resid|viv|aconte|ocorr)")
_QUALIFICATION = re.compile(r"\b(?:brasileir[oa]|cpf|rg|domiciliad[oa]|declarante)\b")
_ADDRESS = re.compile(r"\b(?:resident\w+|domiciliad[oa]|moradora?|endereco|cep|rua|avenida)\b")
_MONTH = r"(?:jan|fev|mar|abr|mai|jun|jul|ago|set|out|nov|dez)[a-z]*"
_DATE_LINE = re.compile(
    rf"(?: ?[/(–-] ?[a-z]{{2}}\)?)?, (?:em |aos )?(?:\d\d?o?(?: de {_MONTH}|[/.]\d)|{_MONTH} de \d{{4}}|data )"
)

_PLACE_LABEL = re.compile(r"\b(?:municipio|cidade|local\w*|onde|endereco|bairro|procedencia|residencia)\b")
_FACTS_LABEL = re.compile(r"\b(?:fatos?|ocorr\w+|aconte\w+|problema|violacao|infracao|denuncia|local)\b")
_OTHER_LABEL = re.compile(r"\b(?:nasc\w+|natural\w*|comarca|destino|encaminh\w+|fala|notificacao|atendimento)\b")
_PUBLIC_BODY = re.compile(r"\b(?:prefeitura|municipio|camara|secretaria|escola)\b")
_FIELD_SCORES = {"facts": 8.0, "victim": 6.0, "": 2.25, "other": 1.0}  # the sender's is like a letterhead

# The sender's own place counts when the account points to it, or when the sender serves that municipality alone.
_THIS_TOWN = cues(
    surely=r"(?:[nd]?est[ea]|noss[oa]|minha|meu) (?:cidade|municipio|comarca|municipalidade)(?! d[eao] )",
    likely=r"d?aqui|(?:meu|nosso|[nd]este) (?:bairro|colegio)|(?:minha|nossa|[nd]esta) (?:rua|escola|unidade)",
)
_LOCAL_BODY = re.compile(r"\b(?:tutelar|cras|creas|prefeitura|municip\w+|escola|colegio|cmei|ubs|moradores)\b")
_ADDRESSEE = re.compile(r"\b(?:promotori?a?|ministerio publico|comarca|ouvidoria|exm[oa]|excelentissim[oa])\b")
_SENDER_SCORES = {"surely": 4.5, "likely": 2.0, "local body": 1.75, "both": 3.5}


def find_place(context: Context, gazetteer: Gazetteer, age: Found[int] | None) -> Found[str] | None:
    """It may be one that the gazetteer does not list."""
    scored = list(islice(_scored(context, gazetteer, age), MAX_CANDIDATES))
    by_name: dict[str, list[tuple[float, Mention]]] = defaultdict(list)
    for score, mention in scored:
        if score is not None:
            by_name[mention.name].append((score + UNLISTED * (mention.name not in gazetteer), mention))
    likely = (mention.name for score, mention in scored if score and score >= LIKELY)
    first = next((name for name in likely if name in gazetteer), None)
    if sender := _senders_place(context, [mention for score, mention in scored if score is None]):
        by_name[sender[1].name].append(sender)

    ranked = []
    for name, each in by_name.items():
        score, mention = max(each, key=lambda pair: pair[0])
        is_repeated = sum(other >= LIKELY for other, _ in each) > 1
        if score >= MIN_SCORE:
            ranked.append((score + FIRST * (name == first) + REPEATED * is_repeated, mention))
    return context.found(*max(ranked, key=lambda pair: pair[0])[1]) if ranked else None


def _scored(
    context: Context, gazetteer: Gazetteer, age: Found[int] | None
) -> Iterator[tuple[float | None, Mention]]:
    """The score is None for the sender's or the addressee's place: a letterhead, a date line, an address."""
    score, previous_end = None, 0
    for mention in gazetteer.mentions(context):
        label = context.label(mention.start)
        is_field = len(label.split()) <= 7
        if previous_end and _AND.fullmatch(context.folded, previous_end, mention.start):
            pass  # the next of a list
        elif context.folded.startswith("assunto:", context.line(mention.start)[0]):
            score = SUBJECT_LINE
        elif is_field and _FACTS_LABEL.search(label) and _PLACE_LABEL.search(label):
            score = _FIELD_SCORES["facts"]
        elif is_field and _OTHER_LABEL.search(label) and not context.is_prose(mention.start):
            score = 0.0
        elif is_field and _PLACE_LABEL.search(label):
            score = _FIELD_SCORES.get(context.subject(mention.start))
        elif re.search(ACCUSED, label) and _PUBLIC_BODY.search(context.before(mention.start, NEAR)):
            score = SUBJECT_LINE
        else:
            score = _prose_score(context, mention, previous_end, age)
        previous_end = mention.end
        yield score, mention


def _prose_score(context: Context, mention: Mention, previous_end: int, age: Found[int] | None) -> float | None:
    _, start, end = mention
    sentence = context.before(start, 250)
    is_date_line = _DATE_LINE.match(context.folded, end) and not _IN.search(sentence)
    if is_date_line or not context.is_prose(start):
        return None
    clause = sentence[-min(CLAUSE, start - previous_end) :]
    if cut := _NEW_CLAUSE.match(clause):
        clause = clause[cut.end() :]
    found: dict[str, float] = {}
    for cue in _CUES.finditer(clause):
        if cue.lastgroup in ("lives", "move"):  # "nasci no sítio e moro em"
            found = {kind: share for kind, share in found.items() if kind not in _CANCELLED_BY_A_HOME}
        found[str(cue.lastgroup)] = 1 if len(clause) - cue.end() < NEAR else FAR_SHARE
    if _QUALIFICATION.search(sentence) and _ADDRESS.search(clause) and "facts" not in found:
        return PARTYS_ADDRESS

    score = (
        PROSE + MATTER * context.is_matter(start) + sum(_WEIGHTS[kind] * share for kind, share in found.items())
    )
    if _TOWARDS.search(clause) and "move" not in found:
        score -= 1
    if _COMPARISON.match(context.after(end, 60)):
        score -= 2
    elif _SET_OFF.search(sentence) or _WHERE.match(context.folded, end):
        score += 1
    if _WRITER_LIVES.search(clause):  # which is also said when the facts are elsewhere
        score -= 1.5 if _BUT.match(context.folded, end) else 0.25
    elif "move" not in found and (someone := _SOMEONE_ELSE.search(clause)):
        first, last = (start - len(clause) + offset for offset in someone.span("between"))
        score -= 0 if age and first <= age.position < last else 1.75  # unless it is the harmed person
    return score


def _senders_place(context: Context, mentions: list[Mention]) -> tuple[float, Mention] | None:
    """From a local body's heading, or a date line, or else the first address that is not the addressee's."""

    def heading(mention: Mention) -> str:
        return context.folded[max(0, mention.start - 90) : mention.start]

    dated = [mention for mention in mentions if _DATE_LINE.match(context.folded, mention.end)]
    own = [mention for mention in mentions if not _ADDRESSEE.search(heading(mention))]
    local = [
        mention for mention in own if _LOCAL_BODY.search(heading(mention)) and not context.label(mention.start)
    ]
    if not (mention := next(iter(local + dated + own), None)):
        return None
    reasons = kinds(_THIS_TOWN, context.folded)
    if local:
        reasons.append("both" if "likely" in reasons else "local body")
    return (max(_SENDER_SCORES[reason] for reason in reasons), mention) if reasons else None

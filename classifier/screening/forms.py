"""The parts of a form that assert nothing: options left unticked, and fields answered "não"."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from classifier.text.spans import erase, replace_spans

type Span = tuple[int, int]

MAX_LABEL = 30  # words

_BOX = re.compile(r"(?P<empty>\([ _]{0,3}\)|\[[ _]{0,3}\]|[☐□○◯])|[(\[] ?[xX✓✔*•] ?[)\]]|[☑☒■◉✅]")
_BULLETS = "□○◯"  # boxes only in a text that has others
_LINE = re.compile(r"[^\n]+")
_YES_OR_NO = r"\b(?:sim|n[ãa]o(?: (?:sei|sabe|informado|se aplica))?)\b"
_OPTION_AFTER_BOX = re.compile(rf"\s*(?:{_YES_OR_NO}(?!,)|[^.:;?!|\t]*)", re.IGNORECASE)
_OPTION_BEFORE_BOX = re.compile(rf"(?:{_YES_OR_NO}\s*|(?:(?!{_YES_OR_NO}\s*$)[^.:;?!|])*)$", re.IGNORECASE)

_NO = (
    r"n[ãa]o(?: (?:h[áa]|houve|consta|se aplica|(?:informad|relatad|identificad|constatad|assinalad)[oa]s?))?"
    r"|nenhuma?|negativo|nega|ausente|inexistente|nada consta|nunca|false|falso|n/a|n"
)
_ANSWER = re.compile(rf"(?P<no>{_NO})|sim|s|true|n[ãa]o s(?:ei|abe)", re.IGNORECASE)
_MAY_SAY_NO = re.compile(rf"\b(?:{_NO})\b(?-i:(?! [a-zà-ú]))|[:?] n[ãa]o", re.IGNORECASE)
# An answer stands alone, or before the next label. "Não para de ameaçar" is none.
_FIELD = re.compile(
    rf"""(?: [:=?][\s:?*_"|>–—.-]{{0,60}}+ | (?:[ ][–—-]+[ ]|\.{{3}}|__)[ ]*+
      | [ ](?=N(?:ão[ ]?\t|[ÃA]O[ \r]*(?:\t|$))) | [ ](?=\(n) )
    (?:(?i:resposta|resp\.?|r)[ ]?[:-][ ]*)?
    (?:(?<=\n)(?=[^\n]{{0,25}}\d:\d\d)[^\n?]{{1,60}}:[ ])??  # in a chat, the time and the speaker
    \(?(?: (?i:{_NO.replace(" ", "[ ]")})\b
           (?=[ \t*_")]*+(?:[\r\n.,;|/!(·•–—-]|$) | [ ]{{2}} | [ ]?\t
              | [ ][A-ZÀ-Ú\d][^\n:?.]{{0,80}}(?:[:?]|\.{{3}}))
         | (?<=[:?][ ])(?:N[ÃA]O(?=[ ][A-ZÀ-Ú]?[a-zà-ú])|(?i:n[ãa]o[ ](?:informad|relatad|identificad)[oa])) )""",
    re.VERBOSE | re.MULTILINE,
)
# A label goes back to the start of its line, cell, sentence or clause.
_BEFORE_LABEL = re.compile(
    r"[\n|\t;?!·•]|\.\s|\b(?:mas|porque|pois)\b|(?:,|\be) (?=(?:[oa]s?|el[ea]s?|algu[ée]m|ningu[ée]m) )",
    re.IGNORECASE,
)
_LAST_CAPITAL = re.compile(r"(?:\b[A-ZÀ-Ú][a-zà-ú][^A-ZÀ-Ú]*|(?<=\b(?i:sim|n[ãa]o)),? [^:]*)$")
_CELL_BORDER = re.compile(r"[|\t;]")
_ANSWER_HEADING = re.compile(r"resp|situa|valor|resultado|sim ?/", re.IGNORECASE)

# Forms don't speak in the first person, so these words mark an account that only looks like a field.
FIRST_PERSON = re.compile(
    r"\b(?:eu|me|mim|comigo|meus?|minhas?|noss[oa]s?|estou|t[ôo]|tenho|vou)\b", re.IGNORECASE
)
NARRATIVE = re.compile(r"\b(?:el[ea]s?|te|disse|falou|diz|fala)\b", re.IGNORECASE)
# To these, "não" is the alarming answer.
_SAFETY = re.compile(r"\b(?:segur[oa]s?|em seguran[çc]a|a salvo|fora de (?:perigo|risco)|protegid[oa]s?)\b", re.I)


class Cell(NamedTuple):
    start: int
    end: int
    text: str


def without_denied_fields(text: str) -> str:
    """The text with those parts blanked, so that offsets hold for both."""
    boxes = list(_BOX.finditer(text))
    if any(not box["empty"] or box[0] not in _BULLETS for box in boxes):
        text = _LINE.sub(lambda line: _keep_ticked(line[0]), text)
    if not _MAY_SAY_NO.search(text):
        return text
    return blank_all(text, chain(_denied_in_lines(text), _denied_in_tables(text)))


def blank_all(text: str, spans: Iterator[Span]) -> str:
    """Spans may overlap, and come in any order."""
    disjoint, reached = [], 0
    for start, end in sorted(spans):
        disjoint.append((max(start, reached), reached := max(end, reached)))
    return erase(text, disjoint)


def _keep_ticked(line: str) -> str:
    """Blank unticked options. A ticked one is left in a cell of its own, where it reads as the answer."""
    if not (boxes := list(_BOX.finditer(line))):
        return line
    gaps = zip([0, *(box.end() for box in boxes)], [*(box.start() for box in boxes), len(line)], strict=True)
    boxes_follow = bool(line[: boxes[0].start()].strip()) and not line[boxes[-1].end() :].strip(" \t\r|.;")
    changes = []
    for box, (before, after) in zip(boxes, pairwise(gaps), strict=True):
        if boxes_follow:
            option = _OPTION_BEFORE_BOX.search(line, max(before[0], before[1] - 200), before[1])
        else:
            option = _OPTION_AFTER_BOX.match(line, *after)
        assert option
        if not box["empty"]:
            changes.append((*box.span(), "\t".ljust(len(box[0]))))
        elif _is_option(option[0]):
            start, end = min(box.start(), option.start()), max(box.end(), option.end())
            changes.append((start, end, " " * (end - start)))
    return replace_spans(line, changes)


def _denied_in_lines(text: str) -> Iterator[Span]:
    for field in _FIELD.finditer(text):
        end = field.start()
        reach = max(0, end - 10 * MAX_LABEL)
        start = max((found.end() for found in _BEFORE_LABEL.finditer(text, reach, end)), default=reach)
        is_question = field[0].startswith("?")
        if (colon := text.rfind(":", start, end)) >= 0:  # the line has an earlier field, with its own answer
            capital = _LAST_CAPITAL.search(text, colon, end)
            start = capital.start() if capital else colon + 1 if is_question else end
        if is_question and (comma := text.rfind(",", start, end)) >= 0 and NARRATIVE.search(text, start, comma):
            start = comma + 1  # facts, and then a rhetorical question
        label = text[start:end]
        if label.strip() and _is_label(label) and (is_question or not NARRATIVE.search(label)):
            yield start, field.end()


def _denied_in_tables(text: str) -> Iterator[Span]:
    """A label heads its answer's column, or else stands before it, in the same row or the one above."""
    rows = [row for row in map(_cells, _LINE.finditer(text)) if any(cell.text for cell in row)]
    loose: list[Cell] = []
    columns: dict[Cell, list[Cell]] = {}
    head: list[Cell] = []
    for row in rows:
        if len(row) != len(head) or len(row) == 1:
            head = row
        is_wide = row is not head and (sum(bool(cell.text) for cell in head) > 2 or _are_answers(row))
        for heading, cell in zip(head, row, strict=True):
            if cell.text.lower() == "x" and _is_answer(heading):
                loose.append(cell._replace(text=heading.text))
            elif is_wide and _is_answer(cell) and heading.text and not _ANSWER_HEADING.match(heading.text):
                columns.setdefault(heading, []).append(cell)
            elif cell.text:
                loose.append(cell)

    # A DOCX gives a cell a line, so a row of answers follows as many labels.
    runs = [list(run) for _, run in groupby(loose, _is_answer)]
    for labels, answers in pairwise(runs):
        if _is_answer(answers[0]) and len(labels) >= len(answers):
            columns |= {label: [answer] for label, answer in zip(labels[-len(answers) :], answers, strict=True)}
    for label, answers in columns.items():
        if all(map(_is_no, answers)) and _is_heading(text, label):
            yield from (cell[:2] for cell in (label, *answers))


def _cells(line: re.Match[str]) -> list[Cell]:
    cells, start = [], line.start()
    for content in _CELL_BORDER.split(line[0]):
        cells.append(Cell(start, start + len(content), content.strip(' \r*_">.:-–—+=')))
        start += len(content) + 1
    return cells


def _is_answer(cell: Cell) -> bool:
    return bool(_ANSWER.fullmatch(cell.text))


def _are_answers(row: list[Cell]) -> bool:
    return all(_is_answer(cell) for cell in row if cell.text)


def _is_no(cell: Cell) -> bool:
    return bool((answer := _ANSWER.fullmatch(cell.text)) and answer["no"])


def _is_label(words: str) -> bool:
    return len(words.split()) <= MAX_LABEL and not FIRST_PERSON.search(words) and not _SAFETY.search(words)


def _is_option(words: str) -> bool:
    """An empty box may also be a list's bullet, or a phone's missing area code."""
    return _is_label(words) and not NARRATIVE.search(words) and not re.match(r"\s*\d{4}", words)


def _is_heading(text: str, cell: Cell) -> bool:
    """Stricter than a label, because no colon or question mark need show that it is one."""
    is_sentence = re.search(r"[a-zà-ú]{3}[.!](?!\.)|[:?] *\w", text[cell.start : cell.end])
    return _is_label(cell.text) and not is_sentence and not NARRATIVE.search(cell.text)

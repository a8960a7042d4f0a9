"""What surrounds a position in a text: its line, its sentence, its form label and whose part of a form it is."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from classifier.matter.finder import find_matter
from classifier.text.folding import fold, origins
from classifier.text.masking.words import GRAMMAR
from classifier.text.masking.wrapping import unwrap

SENDER = (
    r"denunciante|manifestante|solicitante|noticiante|reclamante|requerente|declarante|comunicante|remetente"
    r"|demandante|informante|interessad[oa]|cidada?o?|usuari[oa]|quem[ ](?:liga|denuncia|relata)|seus[ ]dados"
)
VICTIM = r"vitimas?|ofendid[oa]|paciente|alun[oa]|estudante|crianca|adolescente|idos[oa]|assistid[oa]|atingid[oa]"
ACCUSED = r"suspeit[oa]|denunciad[oa]|agressora?|autora?|acusad[oa]|reclamad[oa]|noticiad[oa]|requerid[oa]"
_SUBJECT = rf"""\b(?:(?P<sender>{SENDER})|(?P<victim>{VICTIM}|quem[ ]sofreu)
    |(?P<other>{ACCUSED}|testemunha|responsavel|genitora?|(?<!nome[ ]d.[ ])(?:mae|pai)
        |advogad[oa]|destinatario|atendente)
    |(?P<facts>fatos?|ocorrencia|ocorrido|violacao))\b"""
# In a field's label, or in a short line that heads the fields below it.
_SUBJECTS = re.compile(rf"{_SUBJECT}(?=[^\n:.,]{{0,30}}:|[^\n:.,]{{0,20}}$)", re.VERBOSE | re.MULTILINE)
_SUBJECT_REACH = 400
_LABEL = re.compile(r"(?:^|[\n|;]|[ ]{2})([^\n:|;\]]{2,60}?)[ .]*[:?][ ]*\n?[^\n:|]{0,80}$")
_QUESTION = re.compile(r"([^\n:.!?]{2,60})\?[ ]*\n[^\n]{0,70}$")
_SENTENCE_END = re.compile(r"\n|[!?;]|(?<!\b\w)(?<!\b\w\w)(?<!\b(?:sra|dra|sto|sta|rod|tel))(?<!\bprof)\.\s")
_LOWER_CASE_WORD = re.compile(r"(?<![\w@.])[a-zà-ÿ]{3,}(?![\w@])")
# A short line, or one before a label, was not merely wrapped.
_MEANT_BREAK = re.compile(r"^.{1,40}(?<! de)(?<! em)\n|\n(?=[^\n:.,]{2,40}:)", re.MULTILINE)
_CHAT = re.compile(r"^[a-zà-ÿ]|\d:\d\d\b.{0,40}: ")
_BLANK_LINES = re.compile(r"[ ]?\n[\s>]*")
_QUOTE_BEFORE, _QUOTE_AFTER = 30, 12
MAX_CANDIDATES = 60  # of each detail, so that a long list of people or places takes no longer


class Found[T](NamedTuple):
    value: T
    quote: str  # the words in which it was read
    position: int  # in `Context.folded`


class Context:
    """Positions are into `folded`, in which wrapped lines are joined."""

    def __init__(self, text: str) -> None:
        text = unwrap(_MEANT_BREAK.sub("\\g<0>\n", text.replace("\r", "")))
        self._text = _BLANK_LINES.sub("\n", text.replace("\u00ad", ""))
        self._origins = origins(self._text)
        self._is_upper = self._text.isupper()
        self.folded = fold(self._text)

    def written(self, start: int, end: int) -> str:
        """With its capitals and accents."""
        end = min(end, len(self.folded))
        return self._text[self._origins[max(start, 0)] : self._origins[end]]

    def found[T](self, value: T, start: int, end: int) -> Found[T]:
        first, last = self.sentence(start)[0], self.sentence(end - 1)[1] - 1
        before = self.written(max(first, start - _QUOTE_BEFORE), start)
        after = self.written(end, min(last, end + _QUOTE_AFTER))
        if first < start - _QUOTE_BEFORE:
            before = f"…{before.partition(' ')[2]}"
        if last > end + _QUOTE_AFTER:
            after = f"{after.rpartition(' ')[0]}…"
        return Found(value, " ".join(f"{before}{self.written(start, end)}{after}".split()), start)

    def line(self, position: int) -> tuple[int, int]:
        end = self.folded.find("\n", position)
        return self.folded.rfind("\n", 0, position) + 1, len(self.folded) if end < 0 else end

    def sentence(self, position: int) -> tuple[int, int]:
        index = bisect_right(self._sentence_starts, position)
        return self._sentence_starts[index - 1], self._sentence_starts[index]

    def before(self, position: int, length: int) -> str:
        """The last characters of the sentence so far."""
        return self.folded[max(self.sentence(position)[0], position - length) : position]

    def after(self, position: int, length: int) -> str:
        return self.folded[position : min(self.sentence(position - 1)[1], position + length)]

    def label(self, position: int) -> str:
        """The label of the form's field, or the question in a chat, that is being answered here."""
        before = self.folded[max(0, position - 150) : position]
        match = ("?" in before and _QUESTION.search(before)) or (":" in before and _LABEL.search(before))
        return match[1].strip() if match else ""

    def subject(self, position: int) -> str:
        """What this part of a form is about: "sender", "victim", "other", "facts", or "" if nothing says."""
        start, end = max(0, position - _SUBJECT_REACH), self.line(position)[1]
        subjects = [
            str(match.lastgroup)
            for match in _SUBJECTS.finditer(self.folded, start, min(end, position + 1))
            if match.start() - self.line(match.start())[0] < 45 or self.folded[match.end() :][:1] == ":"
        ]
        return subjects[-1] if subjects else ""

    def is_prose(self, position: int) -> bool:
        """Whether this is in a sentence, rather than in a heading, an address or a signature."""
        start, end = self.line(position)
        line = self.written(max(start, position - 200), min(end, position + 200))
        if self.written(max(start, position - 200), position + 3).isupper():  # a heading, unless it goes on so
            return self._is_upper or (end - start > 100 and line.isupper())
        words = sum(fold(word) not in GRAMMAR for word in _LOWER_CASE_WORD.findall(line))
        return words >= 2 or bool(_CHAT.search(line)) or self._is_inside_matter(start, end)

    def is_matter(self, position: int) -> bool:
        return any(start <= self._origins[position] < end for start, end in self._matter)

    def _is_inside_matter(self, start: int, end: int) -> bool:
        """Whether a line has matter on both sides. A text in which none stands out tells nothing."""
        is_cut = self._matter != ((0, len(self._text)),)
        return is_cut and any(a < self._origins[start] and self._origins[end] < b for a, b in self._matter)

    @cached_property
    def _matter(self) -> tuple[tuple[int, int], ...]:
        return find_matter(self._text)

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [0, *(match.end() for match in _SENTENCE_END.finditer(self.folded)), len(self.folded) + 1]


def cues(**patterns: str) -> re.Pattern[str]:
    """One pattern of whole words, with a group for each kind of cue. A line break in a pattern is only layout."""
    groups = (f"(?P<{kind}>{re.sub(r'\n *', '', pattern)})" for kind, pattern in patterns.items())
    return re.compile(rf"\b(?:{'|'.join(groups)})\b")


def kinds(pattern: re.Pattern[str], text: str) -> list[str]:
    """The kinds of `cues` in a text, in order."""
    return [str(match.lastgroup) for match in pattern.finditer(text)]

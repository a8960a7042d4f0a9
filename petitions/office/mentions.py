"""Finding the members of staff whom a text names.

A whole name always counts. Part of one counts when it is unlikely to be anyone else's, or stands beside a title.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from petitions.ml.text import fold, original_spans
from petitions.office.models import User

type Span = tuple[int, int]

_PARTICLES = {"de", "da", "do", "das", "dos"}
# Words, and the marks that end a name. The dot of an initial or of "Dra." does not.
_TOKEN = re.compile(r"[a-z]{2,}[0-9]*|(?<=[a-z]{5})\.|[,;!?]")
_SPELLING = str.maketrans({"y": "i", "z": "s", "w": "v", "h": None})
_DOUBLED = re.compile(r"(.)\1")


@lru_cache(maxsize=20_000)
def _key(word: str) -> str:
    """The same for Souza and Sousa, Thiago and Tiago, or Mello and Melo."""
    return _DOUBLED.sub(r"\1", word.translate(_SPELLING))


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(_key, words.split()))


_SUFFIXES = _keys("junior jr filho filha neto neta sobrinho")
_COMMON_SURNAMES = _keys(
    "silva santos oliveira souza lima pereira ferreira costa rodrigues almeida nascimento alves carvalho araujo "
    "ribeiro gomes martins barbosa rocha dias soares fernandes lopes vieira jesus conceicao"
)
_PROSECUTOR = _keys("promotor promotora promotores promotoras")
_DOCTOR = _keys("dr dra doutor doutora")
# These also title other people's staff, so alone they need the office named beside them.
_TITLES = _PROSECUTOR | _DOCTOR | _keys(
    "procurador procuradora assessor assessora servidor servidora atendente funcionario funcionaria estagiario "
    "estagiaria"
)  # fmt: skip
_FILLERS = _DOCTOR | _keys("justica publico publica substituto substituta titular sr sra senhor senhora ,")
_OFFICE = re.compile(r"\b(?:promotoria|ministerio publico|mp(?:[a-z]{2})?)\b")
# The start of a line that only says to whom a letter is written, or who typed it.
_FORMULA = re.compile(
    r"\W*(?:(?:registrad|digitad|lavrad)[oa] por\W+|(?:ao|a/c|aos cuidados|(?:prezad|car|exm|ilm|excelentissim"
    r"|ilustrissim)[oa]|a(?=\W+(?:ex|il)))\b\W*)"
    r"(?:(?:(?:exm|ilm|excelentissim|ilustrissim)[oa]|(?:sr|senhor|dr|doutor|promotor)a?|d[eao]|justica)\b\W*)*"
)
_END_OF_FORMULA = re.compile(r"[ \t]*(?:[,:]|\.?[ \t]*(?:[\r\n]|$))")


class _Person(NamedTuple):
    pk: int
    words: tuple[str, ...]
    is_prosecutor: bool

    @property
    def surname(self) -> str:
        return next((word for word in reversed(self.words) if word not in _SUFFIXES), "")


class Staff:
    """Everyone with an account in use, or the given people, to be found in any number of texts."""

    def __init__(self, people: Iterable[User] | None = None) -> None:
        if people is None:
            rows = User.objects.people().order_by().values_list("pk", "name", "is_prosecutor")
            self._by_word = _index(frozenset(rows))
        else:
            self._by_word = _index(frozenset((each.pk, each.name, each.is_prosecutor) for each in people))

    def named_in(self, text: str) -> dict[int, list[Span]]:
        """Where the text names each person, by their id."""
        folded = fold(text)
        tokens = [token for token in _TOKEN.finditer(folded) if token[0] not in _PARTICLES]
        words = [_key(token[0]) for token in tokens]
        found: dict[int, list[Span]] = defaultdict(list)
        after = 0
        for at, word in enumerate(words):
            if at >= after and word in self._by_word:
                lengths = dict(self._matches(folded, tokens, words, at))
                after = at + max(lengths.values(), default=0)
                for pk in (pk for pk in lengths if at + lengths[pk] == after):
                    span = tokens[at].start(), tokens[after - 1].end()
                    if not _is_formula(folded, span):
                        found[pk].append(span)
        return {pk: original_spans(text, spans) for pk, spans in found.items()}

    def _matches(
        self, folded: str, tokens: list[re.Match[str]], words: list[str], at: int
    ) -> Iterator[tuple[int, int]]:
        """The people whose name may start at this word, each with the number of words that it takes up."""
        before = words[max(0, at - 5) : at]
        titled = bool(_TITLES.intersection(before[-3:]))
        while before and before[-1] in _FILLERS:
            before.pop()
        # "O promotor de Campos" names a town.
        is_town = folded[max(0, tokens[at].start() - 5) : tokens[at].start()].split()[-1:] in _PARTICLE_ALONE
        for person in self._by_word[words[at]]:
            rest = iter(person.words)
            end = at
            while end < len(words) and words[end] in rest:
                end += 1
            said, following = words[at:end], words[end : end + 2]
            role = [*before[-1:], *following[1:]] if following[:1] == [","] else before[-1:]
            near = folded[tokens[max(0, at - 3)].start() : tokens[min(end + 2, len(tokens) - 1)].end()]
            is_ours = (person.is_prosecutor and bool(_PROSECUTOR.intersection(role))) or (
                titled and bool(_OFFICE.search(near))
            )
            if len(said) == 1:
                counts = is_ours and not is_town
            elif is_ours or titled:
                counts = True
            elif said[0] != person.words[0]:
                counts = False
            elif set(said[1:]) <= _COMMON_SURNAMES:  # then it must be all of the name, and no more
                counts = len(said) == len(person.words) and not _COMMON_SURNAMES.intersection(following[:1])
            else:
                counts = person.surname in said or len(said) > 2
            if counts:
                yield person.pk, len(said)


_PARTICLE_ALONE = [[particle] for particle in _PARTICLES]


@lru_cache(maxsize=2)
def _index(rows: frozenset[tuple[int, str, bool]]) -> dict[str, list[_Person]]:
    by_word = defaultdict(list)
    for pk, name, is_prosecutor in rows:
        words = [_key(word) for word in _TOKEN.findall(fold(name)) if word.isalnum() and word not in _PARTICLES]
        person = _Person(pk, tuple(word for word in words if word not in _TITLES), is_prosecutor)
        for word in set(person.words) - _SUFFIXES:
            by_word[word].append(person)
    return dict(by_word)


def _is_formula(folded: str, span: Span) -> bool:
    start, end = span
    line = folded.rfind("\n", 0, start) + 1
    return start - line < 120 and bool(
        _FORMULA.fullmatch(folded, line, start) and _END_OF_FORMULA.match(folded, end)
    )

"""Finding where a text names a municipality, as against a street, a person or an ordinary word spelt the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from pyUFbr.baseuf import ufbr

from classifier.details.context import Context
from classifier.text.folding import fold
from classifier.text.masking.lexicon import Kind, lexicon, read_list
from classifier.text.masking.words import GRAMMAR, describe, word_set

type Key = tuple[str, ...]

_STATES = "|".join(ufbr.list_uf).lower()
_STATE = re.compile(rf"[ ]?[/(,–—-][ ]?(?P<state>{_STATES})\b(?![ -][a-z])|[ ]?/[ ]?(?P<slashed>{_STATES})\b")
_LISTED_WITH_STATE = re.compile(rf"(.*\w)\W+({_STATES})\W*")
_WORD = re.compile(r"[a-z]+")
_GAP = re.compile(r"\.?(?:[ '’`´-]{1,3}|\s*\n\s*)")
_PARTICLES = word_set("de da do das dos d")  # which writers swap and drop
_ABBREVIATIONS = {
    "s": "sao", "sto": "santo", "sta": "santa", "mal": "marechal", "pres": "presidente", "cel": "coronel",
    "gov": "governador", "dr": "doutor", "gal": "general", "eng": "engenheiro", "alm": "almirante",
}  # fmt: skip
_NAMESAKES = "|".join(
    read_list("namesakes")
    | read_list("roles") - {"sou", "eu", "vizinha", "vizinho"}
    | read_list("titles") - {"nome", "att", "atenciosamente"}
    | word_set(
        """rua r avenida av travessa alameda praca rodovia estrada viaduto ponte largo edificio residencial
        condominio jd fazenda sitio chacara linha comunidade assentamento viacao radio banco loja mercado
        supermercado farmacia posto auto clinica hotel shopping estadual professora? prof"""
    )
)
_NAMESAKE = re.compile(rf"\b(?:{_NAMESAKES})\.? $|\b(?:estado|rua|avenida|bairro|praca) d[eoa]s? $")
_PREVIOUS_WORD = re.compile(r"([^\W\d_]+) (?:(?i:d[aeo]s?) )?$")
_HEADLINE = re.compile(r"[A-ZÀ-Ý]\w+ em $")  # "Vigilância em Saúde"
_NEXT_WORD = re.compile(r" (?:d[aeo]s? )?([^\W\d_]+)")
# What must come before a name that is also a word or a person's, from the surest to the least sure.
_MUNICIPAL = re.compile(
    r"""\b(?:(?:municipio|cidade|comarca|prefeitura|prefeit[oa]|camara|vereadora?|interior|rural|tutelar)
             (?:[ ]municipal)?(?:[ ]d[aeo])?
          |(?:aqui|mor[oa]\w*|resid(?:[eo]|em|imos|ente)|viv[eo]\w*)[ ](?:em|n[ao]|de)
          |(?:sou|somos)[ ]d[ae])[ ]$""",
    re.VERBOSE,
)
_IN = re.compile(r"\bem $")
_PREPOSITION = re.compile(r"\b(?:em|de|d[ao]|n[ao]|para|pra|ate) $")
_ARTICLE = re.compile(r"\b[dn][ao] $")
_ADDRESS = re.compile(r"\d|\b(?:rua|av|avenida|bairro|centro|jardim|vila)\b")
_SEPARATOR = re.compile(r"(?:^|[,:?/–—(-] ?)$")
# Municipalities whose names follow any preposition in their ordinary sense: "Posto de Saúde", "em liberdade".
_SUBJECTS = {(word,) for word in word_set("saude registro central socorro uniao liberdade fronteira campanha luz")}
_PERSONAL = (Kind.NAME, Kind.GIVEN_OR_WORD, Kind.NAME_LIKE)
_SURNAMES = (Kind.NAME, Kind.SURNAME_OR_WORD)
_HOME_SHARE = 0.2  # of the listed names that the likeliest state has


class Mention(NamedTuple):
    name: str
    start: int
    end: int


class Gazetteer:
    """The office's municipalities. Brazil's others are known too, so that none is taken for a part of its name."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = frozenset(names)
        self._listed: dict[Key, dict[str, str]] = defaultdict(dict)  # by the state that the name ends in, or ""
        for name in sorted(self._names):
            match = _LISTED_WITH_STATE.fullmatch(fold(name))
            if key := _key(match[1] if match else name):
                self._listed[key][match[2] if match else ""] = name
        self._prefixes = _prefixes(self._listed)
        counts = Counter(state for key in self._listed for state in _brazil().get(key, ()))
        self._states = {state for state, n in counts.items() if n >= _HOME_SHARE * max(counts.values())}

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __len__(self) -> int:
        return len(self._names)

    def mentions(self, context: Context) -> Iterator[Mention]:
        if not self._names:
            return
        words = [word for word in _WORD.finditer(context.folded) if word[0] not in _PARTICLES]
        end = 0
        for first, word in enumerate(words):
            if word.start() >= end and (key := self._longest(context.folded, words, first)):
                start, end = word.start(), words[first + len(key) - 1].end()
                suffix = _STATE.match(context.folded, end)
                state = suffix["state"] or suffix["slashed"] if suffix else ""
                listed = self._listed_name(key, state)
                if _is_place(context, key, start, end, has_state=bool(state), is_listed=bool(listed)):
                    written = context.written(start, suffix.end() if suffix else end)
                    yield Mention(listed or " ".join(written.split()), start, end)

    def _longest(self, text: str, words: list[re.Match[str]], first: int) -> Key:
        key: Key = ()
        longest = key
        for index in range(first, len(words)):
            key = (*key, _ABBREVIATIONS.get(words[index][0], words[index][0]))
            if key not in self._prefixes and key not in _brazil_prefixes():
                break
            if index > first and not _joins(text, words[index - 1], words[index]):
                break
            if key in self._listed or key in _brazil():
                longest = key
        return longest

    def _listed_name(self, key: Key, state: str) -> str:
        """Paraná's Cascavel is not "Cascavel/CE"."""
        names = self._listed.get(key, {})
        if state in names:
            return names[state]
        if not state:
            return next((names[each] for each in names if each in self._states), next(iter(names.values()), ""))
        states = _brazil().get(key, set())
        return "" if state in states - self._states and states & self._states else names.get("", "")


def _is_place(context: Context, key: Key, start: int, end: int, *, has_state: bool, is_listed: bool) -> bool:
    before, name = context.folded[max(0, start - 40) : start].rpartition("\n")[2], context.written(start, end)
    if _NAMESAKE.search(before):
        return False
    # An unlisted name after an article is likelier a neighbourhood: "mora no Teotônio Vilela".
    is_proper = is_listed or (name[0].isupper() and not _ARTICLE.search(before))
    if has_state or (is_proper and _MUNICIPAL.search(before)):
        return True
    if _is_inside_a_name(context, start, end, is_surname=lexicon().kind(key[0]) in _SURNAMES):
        return False
    is_capitalised = name[0].isupper() and not name.isupper()
    is_word = all(map(_is_word, key))
    if not (is_word or all(lexicon().kind(word) is Kind.NAME for word in key)):
        return is_listed or (is_capitalised and bool(_IN.search(before)))
    if not is_listed:
        return False
    following = _NEXT_WORD.match(context.written(end, end + 40))
    ends_phrase = not following or fold(following[1]) in GRAMMAR or following[0].count(" ") > 1
    if _SEPARATOR.search(before):  # a form's answer, or the end of an address
        return ends_phrase and (
            bool(context.label(start)) or (name[0].isupper() and bool(_ADDRESS.search(before)))
        )
    if not _PREPOSITION.search(before):
        return False
    if key in _SUBJECTS:
        return (
            is_capitalised
            and bool(_IN.search(before))
            and not _HEADLINE.search(context.written(start - 30, start))
        )
    if len(key) > 1 or not is_word:
        return not _ARTICLE.search(before) or (is_word and is_capitalised)
    if is_capitalised:  # but not "a Floresta Amazônica"
        return not (following and following[1][0].isupper() and _ARTICLE.search(before))
    return ends_phrase and (bool(_IN.search(before)) or (name.isupper() and not context.is_prose(start)))


@cache
def _is_word(word: str) -> bool:
    """Masking lists towns among what is never a person's name, which does not make them words."""
    return lexicon().is_everyday(word) and lexicon().kind(word) is not Kind.OTHER


def _is_inside_a_name(context: Context, start: int, end: int, *, is_surname: bool) -> bool:
    """Of a person or a firm: "Simone de Castro", "Castro Alves"."""
    previous = _PREVIOUS_WORD.search(context.written(start - 40, start))
    following = _NEXT_WORD.match(context.written(end, end + 40))
    if previous and (word := describe(previous[1])).kind in _PERSONAL:
        is_adjacent = previous[0].count(" ") == 1
        if (word.kind is Kind.NAME and (is_adjacent or is_surname)) or (is_adjacent and word.title):
            return True
    return bool(following and following[0].count(" ") == 1 and describe(following[1]).kind is Kind.NAME)


def _joins(text: str, previous: re.Match[str], word: re.Match[str]) -> bool:
    gap = _WORD.sub("", text[previous.end() : word.start()])
    return bool(_GAP.fullmatch(gap)) and (gap[0] != "." or previous[0] in _ABBREVIATIONS)


def _key(name: str) -> Key:
    return tuple(_ABBREVIATIONS.get(word, word) for word in _WORD.findall(fold(name)) if word not in _PARTICLES)


def _prefixes(keys: Iterable[Key]) -> frozenset[Key]:
    return frozenset(key[:length] for key in keys for length in range(1, len(key) + 1))


@cache
def _brazil() -> dict[Key, set[str]]:
    """The states that have a municipality of each name, from IBGE's table."""
    states = defaultdict(set)
    for state in ufbr.list_uf:
        for name in ufbr.list_cidades(state):
            states[_key(name)].add(state.lower())
    return dict(states)


@cache
def _brazil_prefixes() -> frozenset[Key]:
    return _prefixes(_brazil())

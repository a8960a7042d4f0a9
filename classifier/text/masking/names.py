"""People's names: runs of name-like words, judged by what they hold and what comes before them."""

from collections.abc import Iterator

from classifier.text.masking.lexicon import Kind, read_list
from classifier.text.masking.words import GRAMMAR, PARTICLES, Identifier, Words, word_set

_TITLES = read_list("titles")
_ROLES = read_list("roles")
_NAMESAKES = read_list("namesakes")
_NAMED_THINGS = [entry.split("_") for entry in read_list("named_things")]
_THINGS_BY_FIRST_WORD = {
    first: sorted((thing for thing in _NAMED_THINGS if thing[0] == first), key=len, reverse=True)
    for first in {thing[0] for thing in _NAMED_THINGS}
}
_QUALIFIERS = word_set("municipal estadual regional federal universitario infantil professor professora doutor")
_INTRODUCTIONS = {("conhecido", "como"), ("conhecida", "como"), ("conhecido", "por"), ("conhecida", "por")}
_SAINTS = word_set("sao santa santo")
_LOCATIVES = word_set("em no na para pra ate")
_GENERATIONS = word_set("filho neto sobrinho junior jr")
_AMBIGUOUS = (Kind.GIVEN_OR_WORD, Kind.SURNAME_OR_WORD)
_PLAIN = (Kind.WORD, Kind.OTHER)


def find_names(words: Words) -> Iterator[Identifier]:
    named: set[str] = set()
    doubtful = []
    stop = listed_next = 0
    for first in [index for index, word in enumerate(words) if word.kind not in _PLAIN or word.title]:
        if first < stop or not _may_start(words, first):
            continue
        stop = _run_end(words, first)
        if thing_end := _named_thing_end(words, first, stop):
            stop = thing_end
        elif _is_person(words, first, stop) or (first == listed_next and _may_be_listed(words, first)):
            listed_next = stop + 1
            named.update(word.text for word in words[first:stop] if word.kind is not Kind.SURNAME_OR_WORD)
            yield words.identifier(_initials_start(words, first), stop, "NOME")
        else:
            doubtful.append((first, stop))
    # Once "minha filha Vitória" is known, so is a later "Vitória".
    yield from (words.identifier(first, stop, "NOME") for first, stop in doubtful if words[first].text in named)


def _may_be_listed(words: Words, index: int) -> bool:
    """Whether an odd word just after a name is the next of a list: "francinaldo e deusdete"."""
    return words[index - 1].text == "e" and words[index].kind is Kind.UNKNOWN and not words.foreign


def _initials_start(words: Words, first: int) -> int:
    """Return where a name begins, counting initials: "J. C. Menezes"."""
    while words[first - 1].text == "." and len(initial := words[first - 2].text) == 1 and initial.isalpha():
        first -= 2
    return first


def _may_start(words: Words, index: int) -> bool:
    word = words[index]
    if word.text in _TITLES or word.text in _ROLES or word.text in _NAMESAKES or word.text in _SAINTS:
        return False
    if word.kind is Kind.WORD:
        # "o vereador Barriga", but not "o Secretário Municipal".
        after_role = _follows_role(words, index) and not words[index - 1].title
        return word.title and words.cased and (after_role or _follows_title(words, index))
    return word.kind is not Kind.OTHER


def _run_end(words: Words, first: int) -> int:
    end = first + 1
    while True:
        position = end
        text = words[position].text
        if text in PARTICLES or text == "-":
            position += 1
        elif len(text) == 1 and text.isalpha() and (words[position + 1].text == "." or text not in GRAMMAR):
            position += 1 + (words[position + 1].text == ".")  # an initial
            position += words[position].text in PARTICLES
        if not _continues(words, position, end - 1):
            return end
        end = position + 1


def _continues(words: Words, index: int, previous_index: int) -> bool:
    word, previous = words[index], words[previous_index]
    adjacent = index == previous_index + 1
    if word.text in _GENERATIONS:
        return adjacent and (word.title or words[index + 1].text not in PARTICLES)
    if word.kind is Kind.OTHER or word.text in _ROLES:
        return False
    if word.kind is Kind.NAME:
        return True
    if words.cased and (previous.title or previous.upper):
        # The writer capitalises names, so the capitals show where this one ends.
        return (word.title, word.upper) == (previous.title, previous.upper) or word.kind is Kind.NAME_LIKE
    if word.kind is Kind.WORD:  # a surname that is on no list, between two that are
        return (
            adjacent
            and words[index + 1].text in ("da", "dos")
            and words[index + 2].kind is Kind.NAME
            and words[index + 2].text in ("silva", "santos")
        )
    return word.kind in _AMBIGUOUS or not words.foreign


def _follows_title(words: Words, index: int) -> bool:
    """ "Sr. X", "me chamo X", "meu nome é X"."""
    before = words[index - 1].text
    if (words[index - 2].text, before) in _INTRODUCTIONS:
        return True
    if before == "seu":  # "seu Armando", but "seu jardim"
        return words[index].kind is Kind.GIVEN_OR_WORD and words[index - 2].text in ("o", "do", "pro")
    if before in (".", ":", "e", "de"):
        title = words[index - 2].text
        return title in _TITLES and (
            before == ":" or (len(title) <= 4 if before == "." else title in ("nome", "chamado", "chamada"))
        )
    return before in _TITLES


def _follows_role(words: Words, index: int) -> bool:
    """ "minha filha X", "o vizinho dela, X"."""
    index -= words[index - 1].text in ("o", "a") and words[index - 2].text == ","
    index -= words[index - 1].text in ",:("
    index -= words[index - 1].text == "e" and words[index - 2].text in ("dele", "dela")  # "o nome dele é X"
    index -= words[index - 1].text in ("dele", "dela")
    return words[index - 1].text in _ROLES or words[index - 1].text == "nome"


def _named_thing_end(words: Words, first: int, stop: int) -> int:
    """Return where a law, town or institution named after someone ends, or 0 if the run is none."""
    before = first - 1
    if words[before].text in _SAINTS:
        before -= 1
        # "São" is also a verb: "os filhos são Pedro e Ana".
        if (
            words[first - 1].text != "sao"
            or words.capitalised(first - 1)
            or words[before].text in _LOCATIVES | PARTICLES
        ):
            return stop
    while before > first - 4 and words[before].text in _QUALIFIERS:
        before -= 1
    if words[before].text in _NAMESAKES or (
        words[before].text == "de"
        and words[before - 1].text in ("cidade", "municipio", "comarca", "prefeitura", "distrito")
    ):
        return stop
    if _follows_title(words, first) or (_follows_role(words, first) and words[first - 1].text != ","):
        return 0
    for thing in _THINGS_BY_FIRST_WORD.get(words[first].text, ()):
        end = first + len(thing)
        if end >= stop and [word.text for word in words[first:end]] == thing:
            return end
    return 0


def _is_person(words: Words, first: int, stop: int) -> bool:
    kinds = [word.kind for word in words[first:stop] if word.kind is not Kind.OTHER]
    if Kind.NAME in kinds or _follows_title(words, first):
        return True
    if words.foreign:
        return False
    head, before = words[first], words[first - 1].text
    capitalised = words.capitalised(first)
    if _follows_role(words, first):
        return capitalised or head.kind is not Kind.SURNAME_OR_WORD or len(kinds) > 1
    if before in _LOCATIVES and before != "para" and before != "pra" and len(kinds) == 1:
        return False
    if words[first - 1].kind is Kind.WORD and words.capitalised(first - 1) and len(kinds) == 1:
        return False  # "Conselho Tutelar"
    if Kind.NAME_LIKE in kinds:
        return True
    if capitalised:
        return head.kind is not Kind.SURNAME_OR_WORD or before in ("o", "a")
    return len(kinds) > 1 and head.kind is not Kind.SURNAME_OR_WORD and words[first + 1].text not in PARTICLES

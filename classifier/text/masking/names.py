"""People's names: runs of name-like words, judged by what they hold and what comes before them."""

from collections.abc import Iterator

from classifier.text.masking.lexicon import Kind, lexicon, read_list
from classifier.text.masking.words import GRAMMAR, PARTICLES, Identifier, Word, Words, word_set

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
GENERATIONS = word_set("filho neto sobrinho junior jr")
_NOT_BEFORE_A_NAME = word_set("de um uma sem por em pronto pedi pedir pediu pedindo")
_REGIONS = word_set(
    "cidade cidades municipio municipios comarca prefeitura distrito regiao ilha porto vale serra bacia "
    "baia arquipelago campus"
)
_AMBIGUOUS = (Kind.GIVEN_OR_WORD, Kind.SURNAME_OR_WORD)
_PLAIN = (Kind.WORD, Kind.OTHER)


def find_names(words: Words) -> Iterator[Identifier]:
    return (Identifier(*words.span(first, stop), "NOME") for first, stop in find_runs(words))


def find_runs(words: Words) -> Iterator[tuple[int, int]]:
    """Yield the first token of each name, and the one after its last."""
    named: dict[str, Word] = {}
    doubtful = []
    stop = listed_next = 0
    for first in [index for index, word in enumerate(words) if word.kind not in _PLAIN or word.title]:
        if first < stop:
            continue
        if not _may_start(words, first):
            doubtful.append((first, first + 1))
            continue
        stop = run_end(words, first)
        if thing_end := named_thing_end(words, first, stop):
            stop = thing_end
        elif _is_person(words, first, stop) or (first == listed_next and _may_be_listed(words, first)):
            listed_next = stop + 1
            named |= _words_to_remember(words[first:stop])
            yield _initials_start(words, first), stop
        else:
            doubtful.append((first, stop))
    if named:
        yield from (run for run in doubtful if _is_named_again(words, run[0], named))


def _words_to_remember(run: list[Word]) -> dict[str, Word]:
    """An everyday word is remembered only from a sure name: "Garrafa" from "Odete Garrafa"."""
    sure = run[0].kind in (Kind.NAME, Kind.GIVEN_OR_WORD)
    return {
        word.text: word
        for word in run
        if word.kind is not Kind.OTHER and word.text not in GENERATIONS and (sure or word.kind is not Kind.WORD)
    }


def _is_named_again(words: Words, index: int, named: dict[str, Word]) -> bool:
    """Once "minha filha Vitória" is known, so is a later "Vitória", but not "uma vitória"."""
    word, before = words[index], words[index - 1]
    if word.text not in named or words[index + 1].text == "!":
        return False
    if word.kind in (Kind.UNKNOWN, Kind.NAME_LIKE):
        return True
    if named[word.text].title and words.cased:
        return word.title and not (before.kind is Kind.WORD and words.capitalised(index - 1))
    # The writer's capitals say nothing. A name takes no "de" or "uma", and a surname alone opens a sentence.
    if word.kind is Kind.GIVEN_OR_WORD:
        return before.text not in _NOT_BEFORE_A_NAME
    return word.kind is Kind.SURNAME_OR_WORD and before.text in ".!?\n"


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
    if word.text in _REGIONS and words[index + 1].text in PARTICLES:  # "Vale do Ribeira"
        return follows_title(words, index)
    if word.kind is Kind.WORD:
        # "o vereador Barriga", but not "o Secretário Municipal".
        after_role = follows_role(words, index) and not words[index - 1].title
        return word.title and words.cased and (after_role or follows_title(words, index))
    return word.kind is not Kind.OTHER


def run_end(words: Words, first: int) -> int:
    end = first + 1
    while True:
        position = end
        text = words[position].text
        if text in PARTICLES:
            position += 1
        elif text in "-.+'’":  # "Ana-Maria", and a name in a link or a file's name
            if not words.is_glued(position) or (text in ".+" and words[position + 1].kind in _PLAIN):
                return end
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
    if word.text in GENERATIONS:
        return adjacent and (word.title or words[index + 1].text not in PARTICLES)
    if word.text in _ROLES or (word.text == "graca" and words[index - 1].text == "de"):
        return False
    if word.kind is Kind.OTHER:  # a surname that is also a town: "Zuleica Tamandaré"
        after_name = adjacent and previous.title and previous.kind in (Kind.NAME, Kind.NAME_LIKE)
        return after_name and words.cased and word.title and word.text not in GRAMMAR
    if word.kind is Kind.NAME:
        return True
    if words.cased and (previous.title or previous.upper):
        # The writer capitalises names, so the capitals show where this one ends.
        return (word.title, word.upper) == (previous.title, previous.upper) or word.kind is Kind.NAME_LIKE
    if word.kind is Kind.WORD and adjacent and previous.kind is Kind.NAME and not lexicon().is_everyday(word.text):
        return True  # only its ending is a word's: "odete bortolato"
    if word.kind is Kind.WORD:  # a surname that is on no list, between two that are
        return (
            adjacent
            and words[index + 1].text in ("da", "dos")
            and words[index + 2].kind is Kind.NAME
            and words[index + 2].text in ("silva", "santos")
        )
    return word.kind in _AMBIGUOUS or not words.foreign


def follows_title(words: Words, index: int) -> bool:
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


def follows_role(words: Words, index: int) -> bool:
    """ "minha filha X", "o vizinho dela, X"."""
    index -= words[index - 1].text in ("o", "a") and words[index - 2].text == ","
    index -= words[index - 1].text in ",:("
    index -= words[index - 1].text == "e" and words[index - 2].text in ("dele", "dela")  # "o nome dele é X"
    index -= words[index - 1].text in ("dele", "dela")
    return words[index - 1].text in _ROLES or words[index - 1].text == "nome"


def is_law_or_saint(words: Words, first: int) -> bool:
    before = words[first - 1].text
    if before == "sao":  # also a verb: "os filhos são Pedro e Ana"
        return words.capitalised(first - 1) or words[first - 2].text in _LOCATIVES | PARTICLES | _NAMESAKES
    return before == "lei" or before in _SAINTS


def named_thing_end(words: Words, first: int, stop: int) -> int:
    """Return where a law, town or institution named after someone ends, or 0 if the run is none."""
    if is_law_or_saint(words, first):
        return stop
    before = first - 1
    while before > first - 4 and words[before].text in _QUALIFIERS:
        before -= 1
    if words[before].text in _NAMESAKES:
        return stop
    if words[before].text in PARTICLES and words[before - 1].text in _REGIONS:
        return stop
    if follows_title(words, first) or (follows_role(words, first) and words[first - 1].text != ","):
        return 0
    for thing in _THINGS_BY_FIRST_WORD.get(words[first].text, ()):
        end = first + len(thing)
        if end >= stop and [word.text for word in words[first:end]] == thing:
            return end
    return 0


def _is_person(words: Words, first: int, stop: int) -> bool:
    kinds = [word.kind for word in words[first:stop] if word.kind is not Kind.OTHER]
    if Kind.NAME in kinds or follows_title(words, first):
        return True
    if words.foreign:
        return False
    head, before = words[first], words[first - 1].text
    capitalised = words.capitalised(first)
    if follows_role(words, first):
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

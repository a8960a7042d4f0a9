"""Street addresses: the street, its number, and the flat and district that follow. Towns stay."""

from collections.abc import Iterator

from classifier.text.masking.lexicon import Kind
from classifier.text.masking.words import GRAMMAR, PARTICLES, Identifier, Words, word_set

_STREETS = word_set(
    "rua r avenida av avda travessa trav tv alameda al viela beco servidao ladeira estrada rodovia rod"
)
# These begin an address only when a number or a proper name follows.
_PLACES = word_set("praca largo linha sitio chacara fazenda condominio residencial edificio conjunto assentamento")
_PLOTS = word_set("quadra qd lote lt")
_OPENERS = _STREETS | _PLACES | _PLOTS
_ABBREVIATIONS = word_set(
    "r av avda trav tv al rod dr dra prof profa cel gen mal pe sen dep pres gov ver des sta sto eng"
)
_HONOURS = _ABBREVIATIONS | word_set(
    "doutor doutora professor professora coronel general marechal padre senador deputado presidente governador "
    "vereador prefeito desembargador santa santo sao dom barao visconde duque conde almirante brigadeiro capitao "
    "tenente major engenheiro comendador frei princesa pioneiro nossa projetada"
)
_PARTS = word_set("apartamento apto apt ap bloco bl casa quadra qd lote lt km sala andar torre box cep")
_DISTRICTS = word_set("bairro jardim jd vila vl parque conjunto residencial loteamento condominio distrito")
_NUMBER_SIGNS = word_set("n no nr num numero ° .")
_UNITS = word_set("ano anos mes meses dia dias semanas hora horas h vezes reais mil metros pessoas familias / %")
_JOINED_BY = {".": _ABBREVIATIONS, "e": word_set("vinte trinta")}
_MAX_NAME = 6


def find_addresses(words: Words) -> Iterator[Identifier]:
    stop = 0
    for index, word in enumerate(words):
        if index >= stop and word.text in _OPENERS:
            stop = _plot_end(words, index) if word.text in _PLOTS else _address_end(words, index)
            if stop > index:
                yield Identifier(*words.span(index, stop), "ENDEREÇO")


def _plot_end(words: Words, index: int) -> int:
    """An address without a street needs two parts: "quadra 14, lote 7", but not a tender's "lote 7"."""
    first_end = _part_end(words, index)
    end = _parts_end(words, first_end)
    return end if end > first_end else index


def _address_end(words: Words, index: int) -> int:
    first = index + 1 + (words[index].text in _ABBREVIATIONS and words[index + 1].text == ".")
    if words[index].text in ("r", "tv", "al") and first == index + 1 and not words.capitalised(first):
        return index  # "R$", television
    name_end = _name_end(words, first)
    if name_end == first:
        return index
    proper_end = _proper_end(words, first, name_end)
    end = _number_end(words, name_end)
    if end == name_end or (words[index].text in _PLACES and proper_end == first):
        end = proper_end
    return index if end == first else _parts_end(words, end)


def _parts_end(words: Words, end: int) -> int:
    while (following := _part_end(words, end)) > end:
        end = following
    return end


def _name_end(words: Words, first: int) -> int:
    """Return the end of the longest run that could name a street: "Sete de Setembro", "15 de Novembro", "B"."""
    end = position = first
    while position - first < _MAX_NAME + 2:
        text = words[position].text
        if text in ("br", "pr", "sp") and words[position + 1 + (words[position + 1].text == "-")].text.isdigit():
            return position + 2 + (words[position + 1].text == "-")
        if text in PARTICLES or words[position - 1].text in _JOINED_BY.get(text, ()):
            position += 1
        elif (
            text in _HONOURS
            or (text.isalpha() and text not in GRAMMAR and text not in _NUMBER_SIGNS)
            or (position == first and text.isdigit() and words[position + 1].text not in _UNITS)
            or (position == first and text in ("a", "um") and words[position + 1].text == ",")
        ):
            end = position = position + 1
        else:
            break
    return end


def _proper_end(words: Words, first: int, stop: int) -> int:
    """Return how much of that run is surely a proper name, for a street given without a number."""
    end = first
    for position in range(first, stop):
        word, previous = words[position], words[position - 1].text
        if word.text in PARTICLES or word.text == ".":
            continue
        dated = previous == "de" and position == first + 2
        named = word.kind not in (Kind.WORD, Kind.OTHER) or word.text in _HONOURS or previous in _HONOURS
        if (word.title and words.cased) or named or previous in ("das", "dos") or dated or word.text.isdigit():
            end = position + 1
        elif position > first:
            break
    return end


def _number_end(words: Words, end: int) -> int:
    position = end + (words[end].text in ",-")
    if [word.text for word in words[position : position + 3]] == ["s", "/", "n"]:
        return position + 3
    for _ in range(3):
        position += words[position].text in _NUMBER_SIGNS and position > end - (words[end].text != ".")
    if not words[position].text.isdigit() or len(words[position].text) > 5:
        return end
    if (
        words[position + 1].text == "."
        and len(words[position + 2].text) == 3
        and words[position + 2].text.isdigit()
    ):
        position += 2  # "1.250"
    return end if words[position + 1].text in _UNITS else position + 1


def _part_end(words: Words, end: int) -> int:
    """Return the end of one more part of the address: "apto 12", "fundos", "no bairro Alto"."""
    position = end + (words[end].text in ",-–")
    position += words[position].text in ("no", "na")
    text = words[position].text
    if text in ("fundos", "centro"):
        return position + 1
    if text in _PARTS:
        value = position + 1 + (words[position + 1].text == ".")
        if words[value].text.isdigit() or (len(words[value].text) == 1 and words[value].text in "abcdfgh"):
            return end if text == "cep" else value + 1
    if text in _DISTRICTS:
        name_end = _name_end(words, position + 1)
        if name_end > position + 1:
            return max(_proper_end(words, position + 1, name_end), position + 2)
    return end

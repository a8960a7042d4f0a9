"""From text to search terms. It is done in Python because the two databases would each do it differently."""

import re
import unicodedata

import Stemmer

from petitions.ml.text import fold
from petitions.records.search.plurals import singular

_WORD = re.compile(r"\d+(?:[./-]\d+)*|[^\W\d_]+")
_STOP_WORDS = frozenset(
    "a ao aos as com da das de do dos e em na nas no nos o os ou para pela pelo por que se um uma".split()  # noqa: SIM905
)
_MAX_TERM = 40
_CACHE_SIZE = 200_000

_GAP = r"[\s.,()/\u00ad\u2010-\u2015\u2212-]{0,3}"
_CPF = re.compile(rf"(?<!\d)\d{{3}}{_GAP}\d{{3}}{_GAP}\d{{3}}{_GAP}\d\d(?!\d)")
# Only the last eight digits are kept: country code, area code and a mobile's leading 9 are often left out.
_PHONE = re.compile(rf"(?<!\d)(?:55{_GAP})?(?:0?\d\d{_GAP})?(?:9{_GAP})?(\d{{4}}){_GAP}(\d{{4}})(?!\d)")
_NUMBER_AND_YEAR = re.compile(r"(?<![\d./-])(\d{1,3}\.\d{3}|\d{1,6}) ?/ ?(19|20)?(\d\d)(?![./-]?\d)")
_NUMBERS = re.compile(rf"\d(?:{_GAP}\d)+")


def terms_in(text: str) -> list[str]:
    """The distinct terms, in order of appearance."""
    return list(dict.fromkeys(" ".join(map(_cache.__getitem__, text.split())).split()))


def number_aliases(text: str) -> list[str]:
    """Extra terms to index, by which a CPF, a phone or a law's number is found however it is punctuated."""
    aliases: list[str] = []
    for run in _NUMBERS.findall(text):
        aliases += map(_digits, _CPF.findall(run))
        aliases += map("".join, _PHONE.findall(run))
        for number, century, year in _NUMBER_AND_YEAR.findall(run):
            aliases += [_digits(number), _digits(number) + year, century + year]
    return aliases


def query_variants(query: str) -> list[list[str]]:
    """The query's terms as typed, and with each kind of number as `number_aliases` indexes it."""
    spellings = [
        query,
        _CPF.sub(lambda cpf: _digits(cpf[0]), query),
        _PHONE.sub(r"\1\2", _NUMBER_AND_YEAR.sub(_law_number, query)),
        re.sub(r"(?i)\bpais\b", "país", query),  # parents, or "country" without its accent
    ]
    return [list(terms) for terms in dict.fromkeys(tuple(terms_in(each)) for each in spellings) if terms]


def _law_number(match: re.Match[str]) -> str:
    """A long number is often cited without its year. A short one means little without it."""
    number = _digits(match[1])
    return number if len(number) > 3 else number + match[3]


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


class _TermCache(dict[str, str]):
    """The terms of each whitespace-separated token. A dict of strings, because imports depend on a quick hit."""

    def __missing__(self, token: str) -> str:
        words = _WORD.findall(unicodedata.normalize("NFC", token))
        terms = " ".join(map(_term, words))
        if len(self) >= _CACHE_SIZE:
            self.clear()
        if len(token) <= _MAX_TERM:
            self[token] = terms
        return terms


_cache = _TermCache()


def _term(word: str) -> str:
    if word.lower() == "país":  # without its accent it would be the plural of "pai"
        word = "paises"
    word = "".join(filter(str.isalnum, fold(word[:_MAX_TERM])))  # 123.456.789-09 is 12345678909
    # A stemmer object must not be shared between threads, and making one is cheap.
    return "" if word in _STOP_WORDS else Stemmer.Stemmer("portuguese", 0).stemWord(singular(word))

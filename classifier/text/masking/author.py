"""What may identify a text's author: every identifier, except names that are plainly other people's."""

import re

from classifier.text.folding import fold, original_spans
from classifier.text.masking import names
from classifier.text.masking.codes import DIGIT_WORDS
from classifier.text.masking.lexicon import Kind
from classifier.text.masking.person import Name, Span
from classifier.text.masking.words import Words, word_set

# A name soon after one of these is the author's, or a relative's, which would give the author away.
_FIRST_PERSON = word_set(
    "eu sou mim me chamo chamam nome apelido vulgo conhecido conhecida solteira casada meu minha meus minhas "
    "nosso nossa declarante noticiante denunciante requerente reclamante interessado interessada comparece "
    "compareceu remetente ass assina assinado att atenciosamente obrigado obrigada grato grata"
)
_LOOK_BEHIND = 5  # tokens
_DIGIT = "|".join(DIGIT_WORDS)
_ONLY_THE_AUTHORS = re.compile(
    rf"""\b(?:nasci|nascid[oa]|nascimento|nasc|dn)\b[^\d\n]{{1,12}}
         (?P<birth>\d\d?(?:[/.-]\d\d?[/.-]|\s+de\s+[a-z]+\s+de\s+)\d{{2,4}})
       | \b(?:endereco|residencia)[ ]?:[ ]*(?P<address>(?:[^\n.;]|\.(?![ ][a-z]{{3}}|\s*$)){{3,100}})
       | \b(?:apto?|apartamento|casa|matricula|ramal|sq[ns]w?)\.?[ ](?:n[a-z°.]{{0,5}}[ ]?)?
         (?P<number>\d{{1,6}})(?![\d/:]|[ ]?(?:anos?|dias?|meses|vezes|h|horas)\b)
       | \b(?:insta|instagram|face|facebook|usuario|perfil)[ ]?:[ ]*(?P<profile>\S*\w)
       | \b(?P<dictated>(?:{_DIGIT})(?:[\s,.-]{{1,3}}(?:{_DIGIT}|\d)\b){{6,}})""",
    re.VERBOSE,
)


def find_personal_details(text: str) -> list[Span]:
    """What only matters when one person is hidden: a date of birth, a flat, a number dictated in words."""
    matches = _ONLY_THE_AUTHORS.finditer(fold(text))
    return original_spans(text, (match.span(match.lastgroup or 0) for match in matches))


def find_other_people(words: Words, name: Name) -> set[Span]:
    """The names that may stay readable, such as the accused's. In any doubt, a name is not among them."""
    if not name.is_full:
        return set()
    runs = list(names.find_runs(words))
    own = [
        run
        for run in runs
        if any(name.place_of(word) is not None for word in words[slice(*run)])
        or any(word.text in _FIRST_PERSON for word in words[max(0, run[0] - _LOOK_BEHIND) : run[0]])
        or _is_signature(words, *run)
    ]
    own_words = {word.text for run in own for word in words[slice(*run)] if word.kind is not Kind.OTHER}
    return {
        words.span(first, stop)
        for first, stop in runs
        if own_words.isdisjoint(word.text for word in words[first:stop])
        and (names.follows_role(words, first) or (stop - first > 1 and words[first].kind is Kind.NAME))
    }


def _is_signature(words: Words, first: int, stop: int) -> bool:
    """A name that opens a line or a sentence, and that no verb follows."""
    return words[first - 1].text in ".!?\n:-" and not words[stop].text.isalpha()

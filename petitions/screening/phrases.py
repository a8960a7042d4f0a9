"""The office's phrase lists. They need no model, so they run as a petition is saved."""

from functools import lru_cache
from typing import NamedTuple

from petitions.ml.text import PhraseList
from petitions.office.models import Office


class Matches(NamedTuple):
    """The first phrase of each list that a text contains, as it was listed, or ""."""

    urgent: str
    secret: str


def match(office: Office, text: str) -> Matches:
    urgent, secret = (_compiled(lines).find(text) for lines in (office.urgent_phrases, office.secret_phrases))
    return Matches(urgent or "", secret or "")


def quote_urgent(office: Office, text: str) -> str:
    """The words of the text that make it urgent, or ""."""
    return _compiled(office.urgent_phrases).quote(text)


@lru_cache(maxsize=4)
def _compiled(lines: str) -> PhraseList:
    return PhraseList(lines.splitlines())

"""The office's phrase lists. They need no worker, so they run as a petition is saved."""

from functools import lru_cache
from typing import NamedTuple

from petitions.ml.risk import risk_model
from petitions.ml.text import PhraseList
from petitions.office.models import Office


class Matches(NamedTuple):
    """The first phrase of each list that a text contains, as it was listed, or ""."""

    urgent: str
    secret: str


def match(office: Office, text: str) -> Matches:
    urgent = _compiled(office.urgent_phrases)
    return Matches(urgent.find(_account(urgent, text)) or "", _compiled(office.secret_phrases).find(text) or "")


def quote_urgent(office: Office, text: str) -> str:
    """The words of the text that make it urgent, or ""."""
    urgent = _compiled(office.urgent_phrases)
    return urgent.quote(_account(urgent, text))


def _account(phrases: PhraseList, text: str) -> str:
    """Most texts have no phrase anywhere, and are spared the search for their account."""
    return risk_model().account(text) if phrases.find(text) else ""


@lru_cache(maxsize=4)
def _compiled(lines: str) -> PhraseList:
    return PhraseList(lines.splitlines())

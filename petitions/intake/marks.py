"""Editing an account without seeing its covered passages: each stands in the form as a mark, such as [•1]."""

import re

from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal
from petitions.records.covering import MARK, Span
from petitions.records.models import Petition

_MARK = re.compile(rf"\[{MARK}([0-9]{{1,6}})\]")
_COVERED = re.compile(rf"{MARK}+")


def marked_text(petition: Petition) -> str:
    text = petition.text
    for number, (start, end) in reversed(list(enumerate(_covered(petition), start=1))):
        text = f"{text[:start]}[{MARK}{number}]{text[end:]}"
    return text


def expand(petition: Petition, edited: str) -> tuple[str, list[Span]]:
    """Put the passages back into an edited `marked_text`. Return the text, and where they now lie in it."""
    if not (covered := dict(enumerate(_covered(petition), start=1))):
        return edited, []
    text, *rest = _MARK.split(edited)
    spans = []
    for number, following in zip(rest[::2], rest[1::2], strict=True):
        if int(number) not in covered:
            raise Refusal(_("The account has no covered passage number %(number)s.") % {"number": number})
        passage = petition.text[slice(*covered[int(number)])]
        spans.append((len(text), len(text) + len(passage)))
        text += passage + following
    return text, spans


def _covered(petition: Petition) -> list[Span]:
    runs = _COVERED.finditer(petition.readable_text)
    return [run.span() for run in runs if petition.text[run.start() : run.end()] != run[0]]

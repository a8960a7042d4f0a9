"""Suggestions as pages show them: ranked areas, and the text with keywords marked and boilerplate dimmed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from petitions.office.models import Area
from petitions.records.covering import MARK
from petitions.routing.rules import Route

WORDS_LISTED = 4


@dataclass
class Option:
    area: Area
    probability: float = 0
    words: tuple[str, ...] = ()
    route: Route | None = None


@dataclass
class Advice:
    options: list[Option]
    marked: SafeString
    abstain: bool = False
    from_starter: bool = False


def advise(
    text: str,
    prediction: dict[str, Any] | None,
    areas: list[Area],
    *,
    from_starter: bool = False,
    matter: Sequence[list[int]] = (),
) -> Advice:
    """A stored prediction may name an area that has since been retired, so only those of `areas` are kept."""
    if prediction is None:
        return Advice([], mark(text, [], matter))
    by_code = {area.code: area for area in areas}
    ranked = [suggestion for suggestion in prediction["suggestions"] if suggestion["label"] in by_code]
    # A keyword in a passage covered since would give away the hidden word's place and length.
    keywords = [[k for k in each["keywords"] if MARK not in text[k["start"] : k["end"]]] for each in ranked]
    options = [
        Option(by_code[suggestion["label"]], suggestion["probability"], _words(text, shown))
        for suggestion, shown in zip(ranked, keywords, strict=True)
    ]
    marked = mark(text, keywords, matter)
    return Advice(options, marked, prediction["abstain"], from_starter)


def mark(text: str, keywords_by_rank: list[list[dict[str, Any]]], matter: Sequence[list[int]] = ()) -> SafeString:
    """Wrap keywords in <mark>, with the class k2 if they speak for the second suggestion, and s2 if strongly.

    Given the `matter`'s (start, end) pairs, dim the rest.
    """
    classes: dict[int, set[str]] = defaultdict(set)
    edges = [offset for span in matter for offset in span]
    dimmed = {0, *edges[1::2]} - set(edges[::2]) if matter else set()  # where such parts start
    cuts = {0, len(text), *edges}
    for rank, keywords in enumerate(keywords_by_rank, 1):
        for keyword in keywords:
            strong = keyword["weight"] >= keywords[0]["weight"] / 2
            cuts |= {keyword["start"], keyword["end"]}
            for position in range(keyword["start"], keyword["end"]):
                classes[position] |= {f"k{rank}", f"s{rank}"} if strong else {f"k{rank}"}
    pieces = []
    for start, end in pairwise(sorted(cuts)):
        piece: str = escape(text[start:end])
        if names := " ".join(sorted(classes[start])):
            piece = f'<mark class="{names}">{piece}</mark>'
        elif start in dimmed:  # no keyword lies there, so it is one piece
            piece = f'<span class="dimmed">{piece}</span>'
        pieces.append(piece)
    return mark_safe("".join(pieces))


def _words(text: str, keywords: list[dict[str, Any]]) -> tuple[str, ...]:
    words = dict.fromkeys(text[keyword["start"] : keyword["end"]].lower() for keyword in keywords)
    return tuple(words)[:WORDS_LISTED]

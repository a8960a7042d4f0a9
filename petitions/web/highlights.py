"""Suggestions as pages show them: ranked areas, and the text with keywords marked and boilerplate dimmed."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from petitions.office.models import Area
from petitions.records.covering import MARK
from petitions.routing.rules import Route

WORDS_LISTED = 4
UNLIKELY = 0.03  # a suggestion under this probability gets one short line


@dataclass
class Option:
    area: Area
    probability: float = 0
    words: tuple[str, ...] = ()
    route: Route | None = None

    @property
    def is_unlikely(self) -> bool:
        return self.probability < UNLIKELY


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
    cuts = {0, len(text), *edges}
    for rank, keywords in enumerate(keywords_by_rank, 1):
        for keyword in keywords:
            strong = keyword["weight"] >= keywords[0]["weight"] / 2
            cuts |= {keyword["start"], keyword["end"]}
            for position in range(keyword["start"], keyword["end"]):
                classes[position] |= {f"k{rank}", f"s{rank}"} if strong else {f"k{rank}"}

    def is_dimmed(span: tuple[int, int]) -> bool:
        return bool(edges) and bisect_right(edges, span[0]) % 2 == 0

    def marked(span: tuple[int, int]) -> str:
        piece, names = escape(text[slice(*span)]), " ".join(sorted(classes[span[0]]))
        return f'<mark class="{names}">{piece}</mark>' if names else piece

    parts = []
    for dimmed, spans in groupby(pairwise(sorted(cuts)), is_dimmed):
        part = "".join(map(marked, spans))
        parts.append(f'<span class="dimmed">{part}</span>' if dimmed else part)
    return mark_safe("".join(parts))


def _words(text: str, keywords: list[dict[str, Any]]) -> tuple[str, ...]:
    words = dict.fromkeys(text[keyword["start"] : keyword["end"]].lower() for keyword in keywords)
    return tuple(words)[:WORDS_LISTED]

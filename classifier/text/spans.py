"""Rewriting parts of a text. Spans are sorted and disjoint, and count code points."""

from collections.abc import Iterable


def replace_spans(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    parts, position = [], 0
    for start, end, replacement in replacements:
        parts += [text[position:start], replacement]
        position = end
    return "".join([*parts, text[position:]])


def erase(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with spaces in place of those spans, so that offsets hold for both."""
    return replace_spans(text, ((start, end, " " * (end - start)) for start, end in spans))


def complement(spans: Iterable[tuple[int, int]], length: int) -> list[tuple[int, int]]:
    """What those spans leave of a text of that length."""
    edges = [0, *(offset for span in spans for offset in span), length]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]

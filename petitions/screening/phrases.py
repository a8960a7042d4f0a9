from functools import lru_cache

from petitions.ml.text import PhraseList


def find_phrase(lines: str, text: str) -> str | None:
    """The first of the office's phrases that the text contains."""
    return _compiled(lines).find(text)


@lru_cache(maxsize=4)
def _compiled(lines: str) -> PhraseList:
    return PhraseList(lines.splitlines())

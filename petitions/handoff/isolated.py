"""The steps that run in a child process, under limits. Only the child loads their libraries."""

from pathlib import Path
from typing import Any

from petitions.lib.isolation import run_isolated

SECONDS = 120
MEGABYTES = 1536


def draw(*arguments: Any) -> list[dict[str, Any]]:
    return run_isolated(_draw, *arguments, seconds=SECONDS, megabytes=MEGABYTES)


def typeset(contents: dict[str, Any], folder: Path) -> bytes:
    return run_isolated(_typeset, contents, folder, seconds=SECONDS, megabytes=MEGABYTES)


def _draw(*arguments: Any) -> list[dict[str, Any]]:
    from petitions.handoff import pages

    return pages.draw(*arguments)


def _typeset(contents: dict[str, Any], folder: Path) -> bytes:
    from petitions.handoff import typesetting

    return typesetting.typeset(contents, folder)

"""Reading and previewing a file in a child process, under limits."""

import pkgutil
import subprocess
import threading
from typing import Any

from django.utils.translation import gettext as _

from petitions.documents.result import Preview, Turn, Unreadable
from petitions.lib import filetypes
from petitions.lib.filetypes import Kind
from petitions.lib.isolation import OverLimit, run_isolated

SECONDS = 60  # for each turn
TURN_SECONDS = 6  # after which a turn begins no further scan
MEGABYTES = 1536
# What `manage triage` takes for one document. It reads text files, spreadsheets and archives as tables.
SUFFIXES = {suffix for suffix, kind in filetypes.SUFFIXES.items() if kind != Kind.SPREADSHEET} - {".txt", ".zip"}

_CHILDREN = threading.BoundedSemaphore(2)  # of one process at a time


def read_turn(data: bytes, filename: str, start: int = 0) -> Turn:
    """Refuses a file that is damaged or past the limits."""
    return _in_child("formats:read", data, filename, start, TURN_SECONDS)


def extract(data: bytes, filename: str) -> Turn:
    """All of a file's turns as one. Refuses a damaged file, and reports one that is past the limits as unread."""
    whole = Turn(scans=1)
    while not whole.is_last:
        try:
            turn = read_turn(data, filename, whole.scans_read)
        except OverLimit as error:
            turn = Turn(unread=[f"{filename}: {error}"])
        turn.text, turn.unread = (
            "\n\n".join(filter(None, [whole.text, turn.text])),
            [*dict.fromkeys(whole.unread + turn.unread)],
        )
        whole = turn
    return whole


def preview(data: bytes, kind: Kind, index: int = 0) -> Preview:
    return _in_child("previews:make", data, kind, index)


def _in_child(function: str, *arguments: Any) -> Any:
    try:
        with _CHILDREN:
            return run_isolated(_call, function, *arguments, seconds=SECONDS, megabytes=MEGABYTES)
    except subprocess.CalledProcessError as error:  # the child has logged the kind of error
        raise Unreadable(_("An unexpected error stopped the reading of this file.")) from error


def _call(function: str, *arguments: Any) -> Any:
    """By name, so that only the child loads the parsers."""
    return pkgutil.resolve_name(f"{__package__}.{function}")(*arguments)

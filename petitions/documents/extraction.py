"""Reading a document in a child process, under limits."""

import threading

from django.utils.translation import gettext as _

from petitions.documents.result import Extract
from petitions.lib.isolation import OverLimit, run_isolated

SECONDS = 60
MEGABYTES = 512
SUFFIXES = {".pdf", ".docx", ".eml", ".jpg", ".jpeg", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".heic"}

_READERS = threading.BoundedSemaphore(2)  # children of one web process at a time


def extract(data: bytes, filename: str) -> Extract:
    """Refuses what is not a document. One that is past the limits is reported as unread."""
    try:
        with _READERS:
            return run_isolated(_read, data, filename, seconds=SECONDS, megabytes=MEGABYTES)
    except OverLimit as error:
        return Extract("", [f"{error} {_('Write the account yourself.')}"]).named(filename)


def _read(data: bytes, filename: str) -> Extract:
    from petitions.documents.formats import read  # so that only the child loads the parsers

    return read(data, filename)

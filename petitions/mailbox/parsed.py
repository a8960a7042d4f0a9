"""What a message holds. Anyone can write to the mailbox, so a child process parses it, under limits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from django.utils.translation import gettext as _

from petitions.lib.isolation import OverLimit, run_isolated
from petitions.records.validators import MAX_CHARACTERS

BLANK = "XXXX-XXXX-XXXX"
MEGABYTES = 1024
SPARE_SECONDS = 20  # for starting the child, and for sharing the processor

# Why no person may have written it. These are also reasons for the tray.
type Origin = Literal["", "bounce", "automatic_reply", "automated", "spam", "unreadable"]


@dataclass
class Parsed:
    text: str  # the subject, then the body
    subject: str = ""
    name: str = ""
    address: str = ""
    written: datetime | None = None
    files: list[tuple[str, bytes]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # messages on what the text and the files leave out
    quoted_ids: list[str] = field(default_factory=list)  # the Message-IDs that it answers or reports on
    origin: Origin = ""
    is_undelivered: bool = False  # a bounce of a failure, and not of a delay
    fingerprint: str = ""  # the same after a server has encoded it anew; blank without a Message-ID


def parse(originals: Sequence[bytes], *, seconds: int) -> list[Parsed | None]:
    """None for one that is damaged, or takes more than `seconds` of processor time."""
    try:
        return run_isolated(_parse, originals, seconds, seconds=seconds + SPARE_SECONDS, megabytes=MEGABYTES)
    except OverLimit:
        return [None] * len(originals)


def blank_out(originals: Sequence[bytes], pattern: str) -> list[bytes]:
    """Put `BLANK` for each match, however its part is encoded. One that cannot be rewritten comes back empty."""
    try:
        return run_isolated(_blank_out, originals, pattern, seconds=2 * SPARE_SECONDS, megabytes=MEGABYTES)
    except OverLimit:
        return [b""] * len(originals)


def unparsed(original: bytes) -> Parsed:
    """The beginning of its source, in which screening may still find a threat."""
    source = re.sub("[\x00-\x08\x0b-\x1f\ufffd]", "", original[:MAX_CHARACTERS].decode(errors="replace"))
    return Parsed(source, origin="unreadable", problems=[_("The message could not be read. This is its source.")])


def _parse(originals: Sequence[bytes], seconds: int) -> list[Parsed | None]:
    from petitions.mailbox.parsing import parse_within  # so that only the child loads the parsers

    return [parse_within(original, seconds) for original in originals]


def _blank_out(originals: Sequence[bytes], pattern: str) -> list[bytes]:
    from petitions.mailbox.parsing import rewrite

    return [rewrite(original, re.compile(pattern.encode())) for original in originals]

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal
from petitions.lib.filetypes import Kind


class Inner(NamedTuple):
    """A message about a file inside another."""

    filename: str
    message: str | Inner

    def __str__(self) -> str:
        return f"{self.filename}: {self.message}"


@dataclass
class Extract:
    """A document's text, and a message for each part of it that the text leaves out."""

    text: str = ""
    unread: list[str | Inner] = field(default_factory=list)

    def __add__(self, other: Extract) -> Extract:
        return Extract(f"{self.text}\n\n{other.text}", self.unread + other.unread)

    def named(self, filename: str) -> Extract:
        return Extract(self.text, [Inner(filename, message) for message in self.unread])


@dataclass
class Turn:
    """What one turn at a file gave. The first has all of its typed text, and each has some of its scans."""

    text: str = ""
    unread: list[str] = field(default_factory=list)  # each starts with the name of its file
    problems: list[str] = field(default_factory=list)  # the same with no names, which may be a person's
    scans: int = 0
    scans_read: int = 0  # in this turn and those before it
    machine_read: bool = False

    @property
    def is_last(self) -> bool:
        return self.scans_read >= self.scans


class Preview(NamedTuple):
    content: bytes  # an MP3 for audio, and otherwise a JPEG
    kind: Kind  # a video with no picture turns out to be audio
    pages: int = 1


type Reader = Callable[[bytes, str], Extract]  # of a file inside another, given its content and name


class Unreadable(Refusal):
    def __init__(self, message: str = "") -> None:
        super().__init__(message or _("The file is damaged, or is not of the type that its name says."))

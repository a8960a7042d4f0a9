from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal


@dataclass
class Extract:
    """A document's text, and a message for each part of it that the text leaves out."""

    text: str = ""
    unread: list[str] = field(default_factory=list)

    def __add__(self, other: Extract) -> Extract:
        return Extract(f"{self.text}\n\n{other.text}", self.unread + other.unread)

    def named(self, filename: str) -> Extract:
        return Extract(self.text, [f"{filename}: {message}" for message in self.unread])


class Unreadable(Refusal):
    def __init__(self, message: str = "") -> None:
        super().__init__(message or _("The file is damaged, or is not a PDF, DOCX, EML or picture."))

"""What an erasure would change in a petition. The prosecutor is shown this, and `erasure` then applies it."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Model
from django.utils.text import capfirst

from petitions.privacy import tables
from petitions.privacy.models import RequestedRecord
from petitions.privacy.subjects import Subject, subject_of
from petitions.records import covering
from petitions.records.covering import Span
from petitions.records.models import Attachment, EarlierText, Note, Petition

CONTEXT = 60  # characters shown on each side of a passage


@dataclass(eq=False)
class TextColumn:
    """One text column of the petition, or of a row that belongs to it."""

    label: str
    row: Model
    column: str
    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.text = getattr(self.row, self.column) or ""


class Passage(NamedTuple):
    key: str  # its checkbox's value, which stays the same when other passages are added
    place: TextColumn
    span: Span
    before: str
    text: str
    after: str


class Preview:
    """`also` has further passages to cover, one a line, such as a nickname."""

    def __init__(self, record: RequestedRecord, also: str = "") -> None:
        petition, subject = record.petition, subject_of(record.request)
        self.rows = tables.rows_of(petition)
        self.earlier = [row for row in self.rows if isinstance(row, EarlierText)]
        self.notes = [row for row in self.rows if isinstance(row, Note)]
        self.attachments = [row for row in self.rows if isinstance(row, Attachment)]
        self.others = [row for row in self.rows if not isinstance(row, EarlierText | Note | Attachment)]
        self.filenames = [petition.readable(attachment.filename) for attachment in self.attachments]
        # What a redaction empties. The last two are meant to stay, unless the person was typed into them.
        self.fields = [
            *_filled(petition, "text", "name", "cpf", "contact", "priorities"),
            *(each for each in _filled(petition, "external_id", "municipality") if subject.is_named_in(each.text)),
        ]
        self.places = [
            *(each for each in self.fields if each.column not in ("cpf", "priorities")),
            *(
                TextColumn(f"{label} ({row.label})" if isinstance(row, EarlierText) else str(label), row, column)
                for row in self.rows
                for column, label in row.PERSONAL_TEXT.items()
            ),
        ]
        typed = [line for line in also.splitlines() if sum(map(str.isalnum, line)) > 1]
        self.passages = [each for place in self.places for each in _passages(petition, place, subject, typed)]

    @property
    def keys(self) -> list[str]:
        return [passage.key for passage in self.passages]

    @property
    def checksum(self) -> str:
        """The form sends it back, which shows that what is erased is what was seen."""
        texts = [(place.row.pk, place.column, place.text) for place in self.fields + self.places]
        return hashlib.sha256(ascii([texts, self.keys]).encode()).hexdigest()


def _filled(petition: Petition, *columns: str) -> list[TextColumn]:
    labels = {column.name: str(capfirst(column.verbose_name)) for column in Petition._meta.concrete_fields}
    return [TextColumn(labels[column], petition, column) for column in columns if getattr(petition, column)]


def _passages(petition: Petition, place: TextColumn, subject: Subject, typed: list[str]) -> list[Passage]:
    text = place.text
    spans = covering.find_passages(text, typed)
    is_petitioners_name = getattr(place.row, "field", place.column) == "name"
    if not is_petitioners_name or subject.is_named_in(text):  # relatives share a surname
        spans += subject.find_in(text)
    if spans and place.column == "external_id":  # it goes whole, since a covered one might not be unique
        spans = [(0, len(text))]
    shown = petition.readable(text) if spans else ""
    where = f"{place.row._meta.model_name}.{place.row.pk}.{place.column}"
    return [
        Passage(f"{where}.{a}.{b}", place, (a, b), shown[:a][-CONTEXT:], text[a:b], shown[b : b + CONTEXT])
        for a, b in _merge_spans(text, spans)
    ]


def _merge_spans(text: str, spans: list[Span]) -> list[Span]:
    """Spans that overlap, or have only spaces between them, are one passage."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and not text[merged[-1][1] : start].strip(" "):
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged

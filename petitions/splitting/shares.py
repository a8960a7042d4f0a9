"""What each part gets of a petition, and the checks that leave nothing out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal
from petitions.office.models import Area
from petitions.records import covering
from petitions.records.covering import Span
from petitions.records.models import Addition, Attachment, Petition
from petitions.splitting.models import Split

ACCOUNT = 0  # as a source
MAX_PARTS = 9
QUOTED = 60  # characters


class Excerpt(NamedTuple):
    source: int  # ACCOUNT, or the id of an addition
    start: int
    end: int

    def overlaps(self, other: Excerpt) -> bool:
        return self.source == other.source and self.start < other.end and other.start < self.end


@dataclass
class Share:
    """What goes to one part: an existing one if it has a `part_id`, and otherwise a new one."""

    excerpts: Sequence[Excerpt] = ()
    area: Area | None = None  # without one, a new part waits in the queue
    files: Sequence[int] = ()
    urgent: bool = False
    priorities: Sequence[str] = ()
    part_id: int | None = None


@dataclass
class Material:
    """The texts and files that are to be shared out."""

    petition: Petition
    sources: dict[int, Petition | Addition]
    files: list[Attachment] = field(default_factory=list)

    @classmethod
    def whole(cls, petition: Petition) -> Self:
        files = list(petition.attachments.filter(removed=None).order_by("pk"))
        return cls(petition, {ACCOUNT: petition, **{each.pk: each for each in petition.additions.all()}}, files)

    @classmethod
    def added_since(cls, split: Split) -> Self:
        petition = split.petition
        late = list(petition.additions.filter(pk__gt=split.last_addition).prefetch_related("attachments"))
        ids = {file.pk for each in late for file in each.attachments.all()} | {each.source_id for each in late}
        files = petition.attachments.filter(removed=None).order_by("pk")
        new_files = [file for file in files if file.pk in ids or file.pk > split.last_attachment]
        return cls(petition, {each.pk: each for each in late}, new_files)

    @property
    def is_empty(self) -> bool:
        return not (self.sources or self.files)

    def is_required(self, source: int) -> bool:
        """A file's text may be left out, since the file itself goes somewhere."""
        text = self.sources[source]
        return not (isinstance(text, Addition) and text.is_machine_read)

    def signs_of_risk(self) -> list[Excerpt]:
        """Where screening found what makes the petition urgent. Urgency goes with these words."""
        found = []
        for source, text in self.sources.items():
            words = text.urgent_evidence if self.petition.urgent else ""
            if words and (start := text.readable_text.find(words)) >= 0:
                found.append(Excerpt(source, start, start + len(words)))
        return found

    def text_of(self, share: Share) -> tuple[str, list[Span]]:
        """The share's excerpts as they came, a line between them, and where what is covered lies in that."""
        text, hidden = "", []
        for source, start, end in self._merged(share.excerpts):
            whole = self.sources[source].text
            text += "\n" if text else ""
            shift = len(text) - start
            spans = covering.find_covered(self.petition, whole)
            hidden += [(max(a, start) + shift, min(b, end) + shift) for a, b in spans if a < end and start < b]
            text += whole[start:end]
        return text, hidden

    def require_shared_out(self, shares: Sequence[Share], kept_files: Collection[int]) -> None:
        """Every word goes to some part. A file does too, unless the prosecutor said that it stays."""
        excerpts = [excerpt for share in shares for excerpt in share.excerpts]
        given = {pk for share in shares for pk in share.files}
        if not given <= {file.pk for file in self.files} or not all(map(self._holds, excerpts)):
            raise Refusal(_("The form does not match this petition. Open it again."))
        for words in self._left_out(excerpts):
            raise Refusal(_("This passage would reach nobody: “%(words)s”.") % {"words": words[:QUOTED]})
        for file in self.files:
            if file.pk not in given and file.pk not in kept_files:
                message = _("Say which parts get %(file)s, or that it stays with the original.")
                raise Refusal(message % {"file": file.label})

    def _holds(self, excerpt: Excerpt) -> bool:
        text = self.sources.get(excerpt.source)
        return text is not None and 0 <= excerpt.start < excerpt.end <= len(text.text)

    def _left_out(self, excerpts: list[Excerpt]) -> Iterator[str]:
        merged = self._merged(excerpts)
        for source in filter(self.is_required, self.sources):
            text = self.sources[source].readable_text
            edges = [0, *(edge for each in merged if each.source == source for edge in each[1:]), len(text)]
            gaps = (text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
            yield from (gap for gap in gaps if any(char.isalnum() or char == covering.MARK for char in gap))

    def _merged(self, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
        """In the order of the text. Those with only spaces between them are one."""
        merged: list[Excerpt] = []
        for each in sorted(excerpts):
            last = merged[-1] if merged and merged[-1].source == each.source else None
            if last and not self.sources[each.source].text[last.end : each.start].strip():
                merged[-1] = last._replace(end=max(last.end, each.end))
            else:
                merged.append(each)
        return merged

"""The split form: a row for each passage, file and flag, with a tick box for each part."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched, groupby
from typing import Any, NamedTuple

from django.http import QueryDict
from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal
from petitions.ml.parts import passages
from petitions.office.models import Area
from petitions.records.models import Addition, Priority
from petitions.splitting.shares import ACCOUNT, MAX_PARTS, Excerpt, Material, Share

MAX_ROWS = 80  # of one text; beyond them, a row holds several sentences
NUMBERS = range(1, MAX_PARTS + 1)
ALL, KEPT = "all", "kept"  # what a row may be ticked for, besides parts' numbers

type Proposal = Sequence[dict[str, Any]]  # a prediction's "parts"


class Row(NamedTuple):
    value: str  # "text:source:start:end", "file:id", "priority:code" or "urgent"
    text: str
    ticked: int | str | None = None
    is_risky: bool = False
    is_optional: bool = False


@dataclass
class Section:
    kind: str
    title: str
    rows: list[Row] = field(default_factory=list)


def sections(material: Material, proposal: Proposal) -> list[Section]:
    petition, found = material.petition, []
    signs = material.signs_of_risk()
    for source, text in material.sources.items():
        rows = []
        for excerpt, ticked in _excerpts(material, source, proposal):
            value, words = "text:{}:{}:{}".format(*excerpt), text.readable_text[excerpt.start : excerpt.end]
            is_risky = any(map(excerpt.overlaps, signs))
            rows.append(Row(value, words, ticked, is_risky, not material.is_required(source)))
        found.append(Section("text", _title(text) if isinstance(text, Addition) else _("Account"), rows))
    found.append(Section("file", _("Attachments"), [Row(f"file:{f.pk}", f.label) for f in material.files]))

    is_located = any(material.is_required(sign.source) for sign in signs)
    is_first = ACCOUNT in material.sources
    everywhere = ALL if petition.urgent and is_first and not is_located else None
    flags = [Row("urgent", _("Mark as urgent"), everywhere, is_optional=True)]
    flags += [
        Row(f"priority:{each}", str(each.label), ALL, is_optional=not is_first)
        for each in Priority
        if each in petition.priorities
    ]
    found.append(Section("flag", _("Urgency and priority"), flags))
    return [section for section in found if section.rows]


def read_shares(data: QueryDict, part_ids: Sequence[int] = ()) -> tuple[list[Share], list[int]]:
    """The shares, and the files that stay with the original. The first numbers stand for `part_ids`."""
    areas, shares = Area.objects.in_bulk(), []
    try:
        for number in NUMBERS:
            own, code = data.getlist(f"part-{number}"), data.get(f"area-{number}")
            part_id = part_ids[number - 1] if number <= len(part_ids) else None
            if part_id or _values(own, "text") or _values(own, "file"):
                ticked = [*own, *data.getlist(ALL)]
                share = Share(
                    excerpts=[Excerpt(*map(int, each.split(":"))) for each in _values(ticked, "text")],
                    area=areas[code] if code else None,
                    files=list(map(int, _values(ticked, "file"))),
                    urgent="urgent" in ticked,
                    priorities=_values(ticked, "priority"),
                    part_id=part_id,
                )
                shares += [share] if share.excerpts or share.files else []
        return shares, list(map(int, _values(data.getlist(KEPT), "file")))
    except (KeyError, TypeError, ValueError) as error:
        raise Refusal(_("The form does not match this petition. Open it again.")) from error


def _values(ticked: Sequence[str], kind: str) -> list[str]:
    return [each.removeprefix(f"{kind}:") for each in ticked if each.startswith(f"{kind}:")]


def _title(addition: Addition) -> str:
    kind = addition.get_kind_display()
    return f"{kind}: {addition.source.label}" if addition.source else kind


def _excerpts(material: Material, source: int, proposal: Proposal) -> Iterator[tuple[Excerpt, int | str | None]]:
    text = material.sources[source].readable_text
    if not material.is_required(source):
        yield from [(Excerpt(source, 0, len(text)), None)] if text else []
        return
    sentences = [Excerpt(source, each.start, each.end) for each in passages(text)]
    ticks = _proposed(sentences, proposal) if source == ACCOUNT else [None] * len(sentences)
    for ticked, run in groupby(zip(sentences, ticks, strict=True), lambda pair: pair[1]):
        for row in batched(
            (excerpt for excerpt, _tick in run), math.ceil(len(sentences) / MAX_ROWS), strict=False
        ):
            yield row[0]._replace(end=row[-1].end), ticked


def _proposed(sentences: list[Excerpt], proposal: Proposal) -> list[int | str | None]:
    """What comes before the first matter or after the last, such as who is writing, goes to every part."""
    if not proposal:
        return [1] * len(sentences)
    spans = sorted((*span, number) for number, part in enumerate(proposal, 1) for span in part["spans"])
    return [
        next((number for start, _end, number in reversed(spans) if start < each.end), ALL)
        if each.start < spans[-1][1]
        else ALL
        for each in sentences
    ]

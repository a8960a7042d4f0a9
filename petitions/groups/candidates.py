"""What to show beside a petition: the reports that may tell the same fact, and precedents."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.db.models import BooleanField, Count
from django.db.models.expressions import RawSQL

from petitions.groups import pool
from petitions.groups.models import Fingerprint, Membership
from petitions.ml import related
from petitions.ml.related import ranking
from petitions.office.models import User
from petitions.records import exclusions
from petitions.records.filters import VALIDATED
from petitions.records.models import Petition, PetitionQuerySet, State
from petitions.records.models.choices import OPEN
from petitions.records.parts import SUPERSEDED

DECIDED = (State.FORWARDED, State.VALIDATED, State.RECEIVED, State.REFERRED, State.CLOSED)
JOINABLE = sorted({*OPEN, *DECIDED})
A_GROUP = 10  # decided members at most, so that a large group crowds nothing else out
WORTH_A_LOOK = -1.5  # the score from which an unlikely report is listed, beyond the first few
MAX_PRECEDENTS_TRIED = 3000

# In SQL, as the ORM takes longer to build these than the database takes to run the whole query.
_SENT = "EXISTS (SELECT 1 FROM routing_forwarding WHERE petition_id = intake_petition.id AND origin_id IN ({}))"
_EXCLUDED = "EXISTS (SELECT 1 FROM intake_exclusion WHERE petition_id = intake_petition.id AND NOT released)"


@dataclass
class Candidate:
    """A report or, if it is decided and in a group, that whole group."""

    petition: Petition
    is_likely: bool
    is_readable: bool
    words: list[str]  # of the open petition, which this one shares
    group: int | None
    size: int  # of that group, as far as the reader may count


class _Ranked(NamedTuple):
    fingerprint: Fingerprint
    group: int | None  # only once the petition is decided, since until then it is ticked by itself
    match: ranking.Match


def offerable_to(user: User) -> PetitionQuerySet:
    """What the person reads, and what their unit sent on: or no later report could follow an earlier one.

    They can no longer read the latter, so it is shown as a look-up would show it, and never if it is secret.
    """
    sent = RawSQL(_SENT.format(", ".join(["%s"] * len(user.unit_ids)) or "NULL"), user.unit_ids, BooleanField())
    known = Petition.objects.visible_to(user) | Petition.objects.filter(sent, secret=False)
    nobody_excluded = RawSQL(f"NOT {_EXCLUDED}", [], BooleanField())
    return known.filter(nobody_excluded, blind=False, redacted=False, state__in=JOINABLE)


def may_be_grouped(user: User, petition: Petition) -> bool:
    """A petition that is kept from a member of staff has a route of its own, so it is decided alone."""
    is_fit = petition.state in JOINABLE and not petition.redacted and not petition.is_blind_for(user)
    return is_fit and not exclusions.in_force(petition)


def same_fact(user: User, petition: Petition) -> list[Candidate] | None:
    """The best first. None until a worker has read the petition."""
    if not may_be_grouped(user, petition):
        return []
    if (own := Fingerprint.objects.filter(petition=petition).first()) is None:
        return None
    ranked = _rank(own, offerable_to(user))
    ids = [each.fingerprint.petition_id for each in ranked]
    readable = (
        set(Petition.objects.visible_to(user).filter(pk__in=ids).values_list("pk", flat=True)) if ids else ()
    )
    # When many have reported a fact, those who told it in other words are worth looking for further down.
    is_much_reported = sum(each.match.is_likely for each in ranked) >= ranking.OFFERED
    least = ranking.WEAK - ranking.RUNNER_UP if is_much_reported else WORTH_A_LOOK
    chosen: dict[int, _Ranked] = {}
    groups: set[int | None] = set()
    for pk, each in zip(ids, ranked, strict=True):
        is_listed = pk in readable and (each.match.score >= least or len(chosen) < ranking.OFFERED)
        if (each.match.is_likely or is_listed) and not (each.group and each.group in groups):
            chosen[pk] = each
            groups.add(each.group)
    found = Petition.objects.select_related("area", "unit", "destination").in_bulk(chosen)
    counts, words = sizes(user, groups), related.SharedWords(petition.readable_matter, bytes(own.terms))
    return [
        Candidate(
            found[pk], match.is_likely, pk in readable, words.of(bytes(row.terms)), group, counts.get(group, 1)
        )
        for pk, (row, group, match) in chosen.items()
        if pk in found
    ]


def may_belong_to_a_group(petition: Petition) -> bool | None:
    """For automatic forwarding, whose draw could part a later report from its fact. None until it can be told."""
    if not Membership.objects.exists():
        return False
    if (own := Fingerprint.objects.filter(petition=petition).first()) is None:
        return None
    return any(each.match.is_likely for each in _rank(own, Petition.objects.filter(membership__isnull=False)))


def precedents(user: User, petition: Petition) -> list[Petition]:
    """The validated petitions most alike in subject, wherever and whenever they happened. One for each fact."""
    own = Fingerprint.objects.filter(petition=petition).first()
    if own is None or petition.is_blind_for(user):
        return []
    validated = Petition.objects.visible_to(user).filter(VALIDATED, area__isnull=False).exclude(pk=petition.pk)
    compared = pool.compare(own.value)
    best = ranking.best_first(compared.comparison.likeness, ranking.SIMILAR)[:MAX_PRECEDENTS_TRIED]
    by_fact: dict[tuple[int | None, int | None], int] = {}
    for _row, pk, _state, group in _among(validated.exclude(state__in=SUPERSEDED), compared, best):
        by_fact.setdefault((group, None if group else pk), pk)
        if len(by_fact) == ranking.OFFERED:
            break
    found = validated.select_related("area").in_bulk(by_fact.values())
    return [found[pk] for pk in by_fact.values() if pk in found]


def sizes(user: User, groups: Iterable[int | None]) -> dict[int | None, int]:
    if not (wanted := set(groups) - {None}):
        return {}
    members = Membership.objects.filter(Petition.objects.countable_by(user).as_exists(), group__in=wanted)
    return dict(members.values_list("group").annotate(Count("pk")))


def _rank(own: Fingerprint, petitions: PetitionQuerySet) -> list[_Ranked]:
    compared = pool.compare(own.value)
    crowding = compared.comparison.crowding
    scores = compared.comparison.scores - crowding
    best = ranking.best_first(scores, ranking.POSSIBLE)
    shortlist: dict[int, int | None] = {}
    taken: Counter[int | None] = Counter()
    for row, _pk, state, group in _among(
        petitions, compared, best[compared.petition_ids[best] != own.petition_id]
    ):
        decided_group = group if state in DECIDED else None
        taken[decided_group] += 1
        if decided_group is None or taken[decided_group] <= A_GROUP:
            shortlist[int(compared.ids[row])] = decided_group
        if len(shortlist) >= (ranking.OFFERED if scores[row] < ranking.WEAK else ranking.SHORTLIST):
            break
    stored = Fingerprint.objects.defer("resembles", "created").in_bulk(shortlist)
    rows = [stored[pk] for pk in shortlist if pk in stored]
    matches = ranking.rank(own.value, [each.value for each in rows], crowding)
    return [_Ranked(rows[match.row], shortlist[rows[match.row].pk], match) for match in matches]


def _among(
    petitions: PetitionQuerySet, compared: pool.Compared, rows: np.ndarray
) -> Iterator[tuple[int, int, str, int | None]]:
    """Those of the pool's rows that are of these petitions, in order: the row, the petition's id, state and group.

    It asks for more and more at a time, so what the reader may not see never hides what they may.
    """
    values = petitions.values_list("fingerprint", "pk", "state", "membership__group")
    start, size = 0, 150
    while len(chunk := rows[start : start + size]):
        found: dict[int, Any] = {
            fingerprint: rest for fingerprint, *rest in values.filter(pk__in=compared.petition_ids[chunk].tolist())
        }
        ids = compared.ids[chunk].tolist()
        yield from ((row, *found[pk]) for row, pk in zip(chunk.tolist(), ids, strict=True) if pk in found)
        start, size = start + size, min(4 * size, 5000)

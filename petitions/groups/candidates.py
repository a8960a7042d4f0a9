"""What to show beside a petition: the reports that may tell the same fact, and precedents."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from django.db.models import BooleanField, Count, ExpressionWrapper, Q, QuerySet, Value
from django.db.models.expressions import Combinable, RawSQL
from django.utils import timezone

from petitions.groups import pool
from petitions.groups.models import Fingerprint, Membership
from petitions.lib.compiled import compiled
from petitions.ml import related
from petitions.ml.related import ranking
from petitions.office.models import Role, User
from petitions.records import exclusions
from petitions.records.filters import VALIDATED
from petitions.records.models import Petition, PetitionQuerySet, State, scope
from petitions.records.models.choices import OPEN
from petitions.records.parts import SUPERSEDED

DECIDED = (State.FORWARDED, State.VALIDATED, State.RECEIVED, State.REFERRED, State.CLOSED)
JOINABLE = sorted({*OPEN, *DECIDED})
# Asked for a list of states, SQLite would walk their index, and not look up the few ids that come with it.
_IS_JOINABLE = ~Q(state__in=sorted(set(State) - set(JOINABLE)))
A_GROUP = 10  # decided members at most, so that a large group crowds nothing else out
WORTH_A_LOOK = -1.5  # the score from which an unlikely report is listed, beyond the first few
MAX_PRECEDENTS_TRIED = 3000
CHUNK = 256  # petitions asked about at a time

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


class _Found(NamedTuple):
    """What the database says of one of the pool's rows."""

    fingerprint_id: int
    petition_id: int
    state: str
    area: str
    group: int | None
    is_readable: bool

    @property
    def decided_group(self) -> int | None:
        """Until a petition is decided, it is ticked by itself."""
        return self.group if self.state in DECIDED else None


type _Query = Callable[[list[int]], list[Any]]  # from petition ids to the values of `_Found`


def offerable_to(user: User) -> PetitionQuerySet:
    """What a prosecutor reads, and what their unit sent on: or no later report could follow an earlier one.

    They can no longer read the latter, so it is shown as a look-up would show it, and never if it is secret.
    """
    user.require(Role.PROSECUTOR)
    return _offerable(scope.visible(user.pk, user.unit_ids, timezone.now(), is_prosecutor=True), user.unit_ids)


def may_be_grouped(user: User, petition: Petition) -> bool:
    """A petition that is kept from a member of staff has a route of its own, so it is decided alone."""
    is_fit = petition.state in JOINABLE and not petition.redacted and not petition.is_blind_for(user)
    return is_fit and not exclusions.in_force(petition)


def same_fact(user: User, petition: Petition) -> list[Candidate] | None:
    """The best first. None until a worker has read the petition."""
    user.require(Role.PROSECUTOR)
    if not may_be_grouped(user, petition):
        return []
    if (own := _fingerprint_of(petition)) is None:
        return None
    ranked = _rank(own, partial(_offerable_among, user.pk, user.unit_ids, timezone.now()))
    # When many have reported a fact, those who told it in other words are worth looking for further down.
    is_much_reported = sum(match.is_likely for *_rest, match in ranked) >= ranking.OFFERED
    least = ranking.WEAK - ranking.RUNNER_UP if is_much_reported else WORTH_A_LOOK
    chosen: list[Any] = []
    groups = set[int | None]()
    for found, fingerprint, match in ranked:
        is_listed = found.is_readable and (match.score >= least or len(chosen) < ranking.OFFERED)
        if (match.is_likely or is_listed) and not (found.decided_group and found.decided_group in groups):
            chosen.append((found, fingerprint, match))
            groups.add(found.decided_group)
    if not chosen:
        return []
    petitions = {each.pk: each for each in _petitions(_padded(found.petition_id for found, *_rest in chosen))}
    counts, words = sizes(user, groups), related.SharedWords(petition.readable_matter, bytes(own.terms))
    return [
        Candidate(
            petitions[found.petition_id],
            match.is_likely,
            found.is_readable,
            words.of(bytes(fingerprint.terms)),
            found.decided_group,
            counts.get(found.decided_group, 1),
        )
        for found, fingerprint, match in chosen
        if found.petition_id in petitions
    ]


def may_belong_to_a_group(petition: Petition) -> bool | None:
    """For automatic forwarding, whose draw could part a later report from its fact. None until it can be told."""
    if not Membership.objects.exists():
        return False
    if (own := _fingerprint_of(petition)) is None:
        return None
    return any(match.is_likely for *_rest, match in _rank(own, _grouped_among))


def precedents(user: User, petition: Petition) -> list[Petition]:
    """The validated petitions most alike in subject, wherever and whenever they happened. One for each fact."""
    own = _fingerprint_of(petition)
    if own is None or petition.is_blind_for(user) or not user.has_role(Role.CLERK, Role.PROSECUTOR):
        return []
    compared = pool.compare(own.value)
    best = ranking.best_first(compared.comparison.likeness, ranking.SIMILAR)[:MAX_PRECEDENTS_TRIED]
    query = partial(_validated_among, user.pk, user.unit_ids, timezone.now(), is_prosecutor=user.is_prosecutor)
    by_fact: dict[tuple[int | None, int | None], tuple[int, _Found]] = {}
    for row, found in _among(query, compared, best, own):
        by_fact.setdefault((found.group, None if found.group else found.petition_id), (row, found))
        if len(by_fact) == ranking.NEIGHBOURS:
            break
    likeness = [compared.comparison.likeness[row] for row, _each in by_fact.values()]
    closest = [found for _row, found in by_fact.values()]
    ids = [closest[n].petition_id for n in ranking.precedents(likeness, [each.area for each in closest])]
    petitions = {each.pk: each for each in _petitions(_padded(ids)) if each.area_id}
    return [petitions[pk] for pk in ids if pk in petitions]


def sizes(user: User, groups: Iterable[int | None]) -> dict[int | None, int]:
    if not (wanted := set(groups) - {None}):
        return {}
    counted = Petition.objects.countable_by(user).exclude(state__in=SUPERSEDED)
    members = Membership.objects.filter(counted.as_exists(), group__in=wanted)
    return dict(members.values_list("group").annotate(Count("pk")))


def _rank(own: Fingerprint, query: _Query) -> list[tuple[_Found, Fingerprint, ranking.Match]]:
    compared = pool.compare(own.value)
    crowding = compared.comparison.crowding
    scores = compared.comparison.scores - crowding
    shortlist: dict[int, _Found] = {}
    taken: Counter[int | None] = Counter()
    for row, found in _among(query, compared, ranking.best_first(scores, ranking.POSSIBLE), own):
        taken[found.decided_group] += 1
        if found.decided_group is None or taken[found.decided_group] <= A_GROUP:
            shortlist[found.fingerprint_id] = found
        if len(shortlist) >= (ranking.OFFERED if scores[row] < ranking.WEAK else ranking.SHORTLIST):
            break
    stored = {each.pk: each for each in _fingerprints(_padded(shortlist))}
    rows = [stored[pk] for pk in shortlist if pk in stored]
    matches = ranking.rank(own.value, [each.value for each in rows], crowding)
    return [(shortlist[rows[match.row].pk], rows[match.row], match) for match in matches]


def _among(
    query: _Query, compared: pool.Compared, rows: np.ndarray, own: Fingerprint
) -> Iterator[tuple[int, _Found]]:
    """Those of the pool's rows that the query finds, in order and without the petition's own.

    It goes on asking, so what the reader may not see never hides what they may.
    """
    rows = rows[compared.petition_ids[rows] != own.petition_id]
    for start in range(0, len(rows), CHUNK):
        chunk = rows[start : start + CHUNK]
        found = {values[0]: values for values in query(_padded(compared.petition_ids[chunk].tolist()))}
        for row, pk in zip(chunk.tolist(), compared.ids[chunk].tolist(), strict=True):
            if pk in found:
                yield row, _Found(*found[pk])


def _padded(ids: Iterable[int]) -> list[int]:
    """To one of a few lengths, because a query is compiled for each."""
    listed = list(ids)
    return listed and listed + [0] * (next(size for size in (8, 64, CHUNK) if size >= len(listed)) - len(listed))


def _fingerprint_of(petition: Petition) -> Fingerprint | None:
    return next(iter(_own_fingerprint(petition.pk)), None)


def _offerable(visible: Q, unit_ids: list[int]) -> PetitionQuerySet:
    sent = RawSQL(_SENT.format(", ".join(["%s"] * len(unit_ids)) or "NULL"), unit_ids, BooleanField())
    nobody_excluded = RawSQL(f"NOT {_EXCLUDED}", [], BooleanField())
    known = Petition.objects.filter(visible | Q(sent, secret=False))
    return known.filter(nobody_excluded, _IS_JOINABLE, blind=False, redacted=False)


def _found(petitions: PetitionQuerySet, ids: list[int], is_readable: Combinable) -> QuerySet[Petition, Any]:
    return petitions.filter(pk__in=ids).values_list(
        "fingerprint", "pk", "state", "area", "membership__group", is_readable
    )


@compiled
def _offerable_among(user_id: int, unit_ids: list[int], now: datetime, ids: list[int]) -> QuerySet[Petition, Any]:
    visible = scope.visible(user_id, unit_ids, now, is_prosecutor=True)
    return _found(_offerable(visible, unit_ids), ids, ExpressionWrapper(visible, BooleanField()))


@compiled
def _validated_among(
    user_id: int, unit_ids: list[int], now: datetime, ids: list[int], *, is_prosecutor: bool
) -> QuerySet[Petition, Any]:
    visible = scope.visible(user_id, unit_ids, now, is_prosecutor=is_prosecutor)
    # A compiled query must use every argument, and an aide's scope has no use for the time.
    validated = Petition.objects.filter(visible, VALIDATED, ~Q(created=now), area__isnull=False)
    return _found(validated.exclude(state__in=SUPERSEDED), ids, Value(True))


@compiled
def _grouped_among(ids: list[int]) -> QuerySet[Petition, Any]:
    return _found(Petition.objects.filter(membership__isnull=False), ids, Value(True))


@compiled
def _own_fingerprint(petition_id: int) -> QuerySet[Fingerprint]:
    return Fingerprint.objects.filter(petition=petition_id).defer("resembles", "created")


@compiled
def _fingerprints(ids: list[int]) -> QuerySet[Fingerprint]:
    return Fingerprint.objects.filter(pk__in=ids).defer("resembles", "created")


@compiled
def _petitions(ids: list[int]) -> PetitionQuerySet:
    return Petition.objects.filter(pk__in=ids).select_related("area", "unit", "destination")

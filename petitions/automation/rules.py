"""Turning automatic forwarding on, keeping its thresholds in step with the model, and stopping it."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.automation import thresholds
from petitions.automation.models import AutoMatch, AutoRule
from petitions.learning.evaluation.accuracy import blind_decisions
from petitions.lib.errors import Refusal
from petitions.ml.labels import Share
from petitions.office import audit
from petitions.office.actors import SYSTEM
from petitions.office.models import Area, Office, Role, Unit, User
from petitions.review.models import Decision
from petitions.routing.models import Rule
from petitions.routing.rules import RuleBook
from petitions.suggestions.models import Serving

LOWEST_TARGET, HIGHEST_TARGET = 0.7, 0.99
ALPHA = 0.05
# Two moving windows of audits: the short one detects a sudden fall in precision, the long one a gradual one.
SHORT_WINDOW, LONG_WINDOW = 20, 200
MAX_AUDIT_GAP = timedelta(days=7)
AUDITS_MISSED = 10

TURNED_ON = audit.action("automation.turned_on", _("Turned automatic forwarding on"))
TURNED_OFF = audit.action("automation.turned_off", _("Turned automatic forwarding off"))
DERIVED = audit.action("automation.derived", _("Derived the threshold again"))
STOPPED = audit.action("automation.stopped", _("Automatic forwarding stopped itself"))


@dataclass(frozen=True)
class TrackRecord:
    """How automatic forwarding has done in an area, over every time that it was on."""

    forwarded: int
    audits: Share


def turn_on(user: User, area: Area, target: float) -> AutoRule:
    user.require(Role.ADMINISTRATOR)
    if not LOWEST_TARGET <= target <= HIGHEST_TARGET:
        raise Refusal(gettext("The target precision must be from 70 to 99 per cent."))
    serving = Serving.get()
    rule = AutoRule(area=area, target=target, **_derive(serving, thresholds.evidence(serving), area.code, target))
    if reason := obstacle(rule):
        raise Refusal(reason)
    with transaction.atomic():
        rule.save()
        audit.record(user, TURNED_ON, area=area.code, target=target, threshold=rule.threshold)
    return rule


def obstacle(rule: AutoRule) -> str:
    """Why a rule, stored or proposed, would forward nothing now. It is blank if it would."""
    if rule.area.secret or rule.area.retired:
        return gettext("Petitions in this area are never forwarded automatically.")
    if not Office.get().blind_percent:
        return gettext("The audits are the blind reviews, which are switched off in the settings.")
    if rule.threshold is None:
        return gettext("There is not enough evidence that the model reaches this precision.")
    if not Serving.is_enabled():
        return gettext("Suggestions are switched off.")
    if not _has_route(rule.area_id):
        return gettext("No routing rule sends this area to another unit of the office.")
    if _shortfall(rule):
        return gettext("In use, this model has fallen short of the target. Retrain, or choose a lower one.")
    return ""


@transaction.atomic
def turn_off(user: User, area: Area) -> None:
    user.require(Role.ADMINISTRATOR)
    if AutoRule.objects.filter(area=area).delete()[0]:
        audit.record(user, TURNED_OFF, area=area.code)


def rules_in_force(serving: Serving) -> list[AutoRule]:
    """Update every rule from the model, the evidence and the audits, and return those that may forward."""
    rules = list(AutoRule.objects.filter(stopped="", area__retired=False, area__secret=False))
    evidence = cache(lambda: thresholds.evidence(serving))
    for rule in rules:
        basis = (serving.version_id, serving.member, thresholds.count_withdrawn(serving, rule.area_id))
        if (rule.version_id, rule.member, rule.withdrawn) != basis:
            _change(rule, DERIVED, **_derive(serving, evidence(), rule.area_id, rule.target))
        if reason := _shortfall(rule) or (_is_unaudited(rule) and AutoRule.Stop.UNAUDITED):
            _change(rule, STOPPED, stopped=reason)
    return [rule for rule in rules if rule.threshold is not None and not rule.stopped]


def record_of(rule: AutoRule) -> TrackRecord:
    matches = AutoMatch.objects.filter(area=rule.area_id)
    audits = _audits(matches).values_list("area", flat=True)
    forwarded = matches.filter(status=AutoMatch.Status.FORWARDED).count()
    return TrackRecord(forwarded, Share.of(area == rule.area_id for area in audits))


def _derive(serving: Serving, evidence: list[thresholds.Answer], area: str, target: float) -> dict[str, Any]:
    derivation = thresholds.derive(evidence, area, target)
    return {
        "version_id": serving.version_id,
        "member": serving.member,
        "threshold": derivation.threshold if derivation.is_met else None,
        "withdrawn": thresholds.count_withdrawn(serving, area),
    }


def _has_route(area: str) -> bool:
    routing = list(Rule.objects.filter(Q(area=area) | Q(area=None)).select_related("unit"))
    book, inside = RuleBook(routing), set(Unit.objects.filter(active=True, outside=False))
    routes = filter(None, (book.route(comarca, area) for comarca in {each.comarca for each in routing}))
    return len(inside) > 1 and any(inside & {route.unit, *route.drawn_among} for route in routes)


@transaction.atomic
def _change(rule: AutoRule, action: str, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(rule, name, value)
    if AutoRule.objects.filter(pk=rule.pk, since=rule.since).update(**fields):
        details = {name: value for name, value in fields.items() if name != "withdrawn"}
        audit.record(SYSTEM, action, area=rule.area_id, **details)


def _shortfall(rule: AutoRule) -> AutoRule.Stop | None:
    audits = _audits(_recent_matches(rule)).values_list("area", flat=True)[:LONG_WINDOW]
    verdicts = [area == rule.area_id for area in audits]
    long_window_is_below = len(verdicts) == LONG_WINDOW and sum(verdicts) < rule.target * LONG_WINDOW
    if long_window_is_below or _falls_short(verdicts, rule.target):
        return AutoRule.Stop.AUDITS
    return AutoRule.Stop.RETURNS if _falls_short(_accepted(rule), rule.target) else None


def _falls_short(newest_first: list[bool], target: float) -> bool:
    return any(
        Share.of(newest_first[:size]).upper_bound(alpha=ALPHA) < target for size in (SHORT_WINDOW, LONG_WINDOW)
    )


def _recent_matches(rule: AutoRule) -> QuerySet[AutoMatch]:
    """All of the present model's too, so that turning the rule on again does not clear its record."""
    return AutoMatch.objects.filter(area=rule.area_id, created__gte=min(rule.since, rule.version.created))


def _audits(matches: QuerySet[AutoMatch]) -> QuerySet[Decision]:
    audited = matches.filter(status=AutoMatch.Status.AUDITED).values("petition")
    return blind_decisions().filter(petition__in=audited).order_by("-pk")


def _accepted(rule: AutoRule) -> list[bool]:
    """For the latest forwarded petitions, whether nobody has corrected, returned or recalled them."""
    changed = Decision.objects.filter(
        Q(undo__isnull=False) | ~Q(area=rule.area_id) | Q(petition__returns__gt=0), petition=OuterRef("petition")
    )
    forwarded = _recent_matches(rule).filter(status=AutoMatch.Status.FORWARDED)
    latest = forwarded.annotate(accepted=~Exists(changed)).order_by("-pk")
    return list(latest.values_list("accepted", flat=True)[:LONG_WINDOW])


def _is_unaudited(rule: AutoRule) -> bool:
    """Whether many audits should have been done by now, and none was."""
    if not (percent := Office.get().blind_percent):
        return True
    matches = _recent_matches(rule)
    last = max([rule.since, *_audits(matches).values_list("created", flat=True)[:1]])
    forwarded = matches.filter(status=AutoMatch.Status.FORWARDED, created__gt=last)
    return timezone.now() - last > MAX_AUDIT_GAP and forwarded.count() * percent / 100 >= AUDITS_MISSED

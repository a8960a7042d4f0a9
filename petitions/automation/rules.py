"""Turning automatic forwarding on, keeping its thresholds in step with the model, and stopping it."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.automation import thresholds
from petitions.automation.models import AutoRule, Pick
from petitions.learning.statistics import Share
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import SYSTEM
from petitions.office.models import Area, Office, Role, User
from petitions.records.models import Source
from petitions.review.models import Decision
from petitions.suggestions.models import Serving

LOWEST_TARGET, HIGHEST_TARGET = 0.7, 0.99
RISK = 0.05
# The latest audits are judged over a short run, which shows a collapse, and a long one, which shows a slide.
SHORT_RUN, LONG_RUN = 20, 200
AUDIT_PATIENCE = timedelta(days=7)
AUDITS_MISSED = 10

TURNED_ON = audit.action("automation.turned_on", _("Turned automatic forwarding on"))
TURNED_OFF = audit.action("automation.turned_off", _("Turned automatic forwarding off"))
DERIVED = audit.action("automation.derived", _("Derived a threshold for a new model"))
STOPPED = audit.action("automation.stopped", _("Automatic forwarding stopped itself"))


@dataclass(frozen=True)
class Record:
    """How a rule has done since it was turned on."""

    forwarded: int
    audits: Share


def turn_on(user: User, area: Area, target: float) -> AutoRule:
    user.require(Role.ADMINISTRATOR)
    if not LOWEST_TARGET <= target <= HIGHEST_TARGET:
        raise Refusal(gettext("The target precision must be from 70 to 99 per cent."))
    if area.secret or area.retired:
        raise Refusal(gettext("Petitions in this area are never forwarded automatically."))
    if not Office.get().blind_percent:
        raise Refusal(gettext("The audits are the blind reviews, which are switched off in the settings."))
    serving = Serving.get()
    derivation = thresholds.derive(thresholds.evidence(serving), area.code, target)
    if not derivation.is_met or serving.version is None:
        raise Refusal(gettext("There is not enough evidence that the model reaches this precision."))
    rule = AutoRule(
        area=area, target=target, version=serving.version, member=serving.member, threshold=derivation.threshold
    )
    with transaction.atomic():
        rule.save()
        audit.record(user, TURNED_ON, area=area.code, target=target, threshold=rule.threshold)
    return rule


@transaction.atomic
def turn_off(user: User, area: Area) -> None:
    user.require(Role.ADMINISTRATOR)
    if AutoRule.objects.filter(area=area).delete()[0]:
        audit.record(user, TURNED_OFF, area=area.code)


def rules_in_force(serving: Serving) -> list[AutoRule]:
    """Bring every rule up to date with the model and the audits, and return those that may forward."""
    rules = list(AutoRule.objects.filter(stopped="", area__retired=False, area__secret=False))
    if stale := [rule for rule in rules if (rule.version_id, rule.member) != (serving.version_id, serving.member)]:
        answers = thresholds.evidence(serving)
        for rule in stale:
            derivation = thresholds.derive(answers, rule.area_id, rule.target)
            threshold = derivation.threshold if derivation.is_met else None
            _change(rule, DERIVED, version_id=serving.version_id, member=serving.member, threshold=threshold)
    for rule in rules:
        if reason := _reason_to_stop(rule):
            _change(rule, STOPPED, stopped=reason)
    return [rule for rule in rules if rule.threshold is not None and not rule.stopped]


def record_of(rule: AutoRule) -> Record:
    return Record(_picks(rule, Pick.Fate.FORWARDED).count(), Share.of(_verdicts(rule, _audits(rule))))


@transaction.atomic
def _change(rule: AutoRule, action: str, **fields: Any) -> None:
    vars(rule).update(fields)
    if AutoRule.objects.filter(pk=rule.pk, since=rule.since).update(**fields):
        audit.record(SYSTEM, action, area=rule.area_id, **fields)


def _reason_to_stop(rule: AutoRule) -> AutoRule.Stop | None:
    verdicts = _verdicts(rule, _audits(rule)[:LONG_RUN])
    long_run_is_below = len(verdicts) == LONG_RUN and sum(verdicts) < rule.target * LONG_RUN
    if long_run_is_below or _falls_short(verdicts, rule.target):
        return AutoRule.Stop.AUDITS
    if _falls_short(_accepted(rule), rule.target):
        return AutoRule.Stop.RETURNS
    return AutoRule.Stop.UNAUDITED if _is_unaudited(rule) else None


def _falls_short(newest_first: list[bool], target: float) -> bool:
    return any(Share.of(newest_first[:run]).at_most(risk=RISK) < target for run in (SHORT_RUN, LONG_RUN))


def _picks(rule: AutoRule, fate: Pick.Fate) -> QuerySet[Pick]:
    return Pick.objects.filter(area=rule.area_id, fate=fate, created__gte=rule.since)


def _audits(rule: AutoRule) -> QuerySet[Decision]:
    audited = _picks(rule, Pick.Fate.AUDITED).values("petition")
    return Decision.objects.filter(petition__in=audited, source=Source.BLIND, undo=None).order_by("-pk")


def _verdicts(rule: AutoRule, audits: QuerySet[Decision]) -> list[bool]:
    return [area == rule.area_id for area in audits.values_list("area", flat=True)]


def _accepted(rule: AutoRule) -> list[bool]:
    """For the latest forwarded petitions, whether nobody has corrected, returned or recalled them."""
    changed = Decision.objects.filter(
        Q(undo__isnull=False) | ~Q(area=rule.area_id) | Q(petition__returns__gt=0), petition=OuterRef("petition")
    )
    latest = _picks(rule, Pick.Fate.FORWARDED).annotate(accepted=~Exists(changed)).order_by("-pk")
    return list(latest.values_list("accepted", flat=True)[:LONG_RUN])


def _is_unaudited(rule: AutoRule) -> bool:
    """Whether many audits should have been done by now, and none was."""
    if not (percent := Office.get().blind_percent):
        return True
    last = _audits(rule).values_list("created", flat=True).first() or rule.since
    forwarded = _picks(rule, Pick.Fate.FORWARDED).filter(created__gt=last)
    return timezone.now() - last > AUDIT_PATIENCE and forwarded.count() * percent / 100 >= AUDITS_MISSED

"""The risk model reads each account and addition after the phrase lists have. It can only raise a flag.

A petition is `screened` once its account and additions are, and its files have been read or have failed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef

from petitions.ml.risk import risk_model
from petitions.office.actors import SYSTEM, Actor
from petitions.office.models import Office
from petitions.records import secrecy
from petitions.records.models import Addition, Attachment, Petition, PetitionQuerySet, Reason, ScreeningHold
from petitions.screening import phrases, urgency


class Finding(NamedTuple):
    """What the phrase lists and the risk model make of a text."""

    urgent: Reason | None
    secret: Reason | None
    phrase: str = ""  # of urgency
    passage: tuple[int, int] | None = None


def assess(texts: Sequence[str]) -> list[Finding]:
    office = Office.get()
    findings = []
    for text, risk in zip(texts, risk_model().assess(texts), strict=True):
        listed = phrases.match(office, text)
        urgent = Reason.PHRASE if listed.urgent else Reason.MODEL if risk.urgent else None
        secret = Reason.PHRASE if listed.secret else Reason.MODEL if risk.sensitive else None
        findings.append(Finding(urgent, secret, listed.urgent, risk.passage if risk.urgent else None))
    return findings


def rescreen(actor: Actor, petition: Petition) -> None:
    """After a correction of the text: the phrase lists run at once, and the risk model in a worker."""
    secrecy.hold_until_screened(petition)
    petition.change(screened=False)
    ScreeningHold.objects.filter(petition=petition).delete()
    urgency.reconsider(actor, petition)
    listed = phrases.match(Office.get(), petition.text)
    if listed.urgent:
        urgency.flag(SYSTEM, petition, Reason.PHRASE, listed.urgent)
    if listed.secret:
        secrecy.flag(SYSTEM, petition, Reason.PHRASE)


def hold(petition: Petition) -> None:
    """A locked petition has a new addition, or a new file to be read, and so is unscreened again."""
    secrecy.hold_until_screened(petition)
    if petition.screened:
        petition.change(screened=False)
        ScreeningHold.objects.get_or_create(petition=petition)


def screen_phrases(addition: Addition) -> None:
    """For a new addition to a locked petition. The risk model then reads it in a worker."""
    hold(addition.petition)
    listed = phrases.match(Office.get(), addition.text)
    if listed.urgent:
        urgency.flag_addition(addition, Reason.PHRASE, listed.urgent)
    if listed.secret:
        secrecy.flag(SYSTEM, addition.petition, Reason.PHRASE)


def skip(petition: Petition) -> None:
    """For a redacted petition, which has no text left to screen."""
    urgency.erase_evidence(petition)
    petition.change(screened=True)
    ScreeningHold.objects.filter(petition=petition).delete()
    secrecy.release_screened(Petition.objects.filter(pk=petition.pk))
    petition.refresh_from_db(fields=["secret", "secret_reason"])


def screen(petitions: list[Petition]) -> None:
    findings = assess([petition.text for petition in petitions])
    with transaction.atomic():
        current = Petition.objects.filter(screened=False).lock_each([petition.pk for petition in petitions])
        done = []
        for read, found in zip(petitions, findings, strict=True):
            petition = current.get(read.pk)
            if petition is None or petition.text != read.text:
                continue
            # A reason without its flag means that a person has already overruled it.
            if found.urgent and not petition.urgent_reason:
                urgency.flag(SYSTEM, petition, found.urgent, found.phrase, found.passage)
            if found.secret:
                secrecy.flag(SYSTEM, petition, found.secret)
            done.append(petition.pk)
        _finish(done)


def screen_additions(additions: list[Addition]) -> None:
    findings = assess([addition.text for addition in additions])
    with transaction.atomic():
        petitions = Petition.objects.lock_each([addition.petition_id for addition in additions])
        current = Addition.objects.filter(screened=False).in_bulk([addition.pk for addition in additions])
        for read, found in zip(additions, findings, strict=True):
            addition = current.get(read.pk)
            if addition is None or addition.text != read.text:
                continue
            addition.petition = petitions[addition.petition_id]
            if found.urgent and not addition.urgent_reason:
                urgency.flag_addition(addition, found.urgent, found.phrase, found.passage)
            if found.secret:
                secrecy.flag(SYSTEM, addition.petition, found.secret)
            Addition.objects.filter(pk=addition.pk).update(screened=True)


def ready_to_release() -> PetitionQuerySet:
    """The held petitions that have nothing left to wait for."""
    return _complete(Petition.objects.filter(pk__in=ScreeningHold.objects.values("pk")))


@transaction.atomic
def release(petitions: list[Petition]) -> None:
    locked = Petition.objects.lock_each([petition.pk for petition in petitions])
    _finish(list(ScreeningHold.objects.filter(pk__in=locked).values_list("pk", flat=True)))


def _finish(ids: list[int]) -> None:
    """For locked petitions whose account is screened."""
    done = set(_complete(Petition.objects.filter(pk__in=ids)).values_list("pk", flat=True))
    held = [ScreeningHold(petition_id=pk) for pk in ids if pk not in done]
    ScreeningHold.objects.bulk_create(held, ignore_conflicts=True)
    ScreeningHold.objects.filter(pk__in=done).delete()
    screened = Petition.objects.filter(pk__in=done)
    screened.update(screened=True)
    secrecy.release_screened(screened)


def _complete(petitions: PetitionQuerySet) -> PetitionQuerySet:
    for waiting in (Addition.objects.filter(screened=False), Attachment.objects.unread()):
        petitions = petitions.exclude(Exists(waiting.filter(petition=OuterRef("pk"))))
    return petitions

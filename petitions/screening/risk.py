"""The risk model reads each petition after the phrase lists have. It can only raise a flag."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from petitions.lib import locks
from petitions.ml.risk import risk_model
from petitions.office.actors import SYSTEM, Actor
from petitions.office.models import Office
from petitions.records import secrecy
from petitions.records.models import Petition, Reason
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
    urgency.reconsider(actor, petition)
    listed = phrases.match(Office.get(), petition.text)
    if listed.urgent:
        urgency.flag(SYSTEM, petition, Reason.PHRASE, listed.urgent)
    if listed.secret:
        secrecy.flag(SYSTEM, petition, Reason.PHRASE)


def skip(petition: Petition) -> None:
    """For a redacted petition, which has no text left to screen."""
    urgency.erase_evidence(petition)
    petition.change(screened=True)
    secrecy.release_screened(Petition.objects.filter(pk=petition.pk))
    petition.refresh_from_db(fields=["secret", "secret_reason"])


def screen(petitions: list[Petition]) -> None:
    findings = assess([petition.text for petition in petitions])
    with transaction.atomic():
        locks.share_configuration()
        unscreened = Petition.objects.filter(pk__in=[petition.pk for petition in petitions], screened=False)
        current = unscreened.select_for_update().order_by("pk").in_bulk()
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
        screened = Petition.objects.filter(pk__in=done)
        screened.update(screened=True)
        secrecy.release_screened(screened)

"""The risk model reads each petition after the phrase lists have. It can only raise a flag."""

from functools import lru_cache

from django.db import transaction
from django.utils import timezone

from petitions.ml.models import Encoder, RiskModel, encoder, train_risk_model
from petitions.office.actors import SYSTEM
from petitions.office.models import Office
from petitions.privacy import secrecy
from petitions.records.models import Petition, Reason
from petitions.screening import urgency
from petitions.screening.phrases import find_phrase


def screen(petitions: list[Petition]) -> None:
    if not petitions:
        return
    risks = risk_model().assess([petition.text for petition in petitions])
    phrases = Office.get().secret_phrases
    listed = {petition.pk for petition in petitions if find_phrase(phrases, petition.text)}
    with transaction.atomic():
        unscreened = Petition.objects.filter(pk__in=[petition.pk for petition in petitions], screened=False)
        current = unscreened.select_for_update().order_by("pk").in_bulk()
        done = []
        for read, risk in zip(petitions, risks, strict=True):
            petition = current.get(read.pk)
            if petition is None or petition.text != read.text:
                continue
            # A reason without its flag means that a person has already overruled it.
            if risk.urgent and not petition.urgent_reason:
                urgency.flag(SYSTEM, petition, Reason.MODEL, urgent_passage=list(risk.passage))
            if petition.secret_reason in ("", Reason.UNSCREENED) and (risk.sensitive or read.pk in listed):
                secrecy.flag(SYSTEM, petition, Reason.PHRASE if read.pk in listed else Reason.MODEL)
            done.append(petition.pk)
        screened = Petition.objects.filter(pk__in=done)
        screened.update(screened=True)
        screened.filter(secret_reason=Reason.UNSCREENED).update(
            secret=False, secret_reason="", updated=timezone.now()
        )


def risk_model() -> RiskModel:
    """It takes up the encoder as soon as that has been fetched."""
    return _risk_model(encoder.cached())


@lru_cache(maxsize=1)
def _risk_model(pretrained: Encoder | None) -> RiskModel:
    return train_risk_model(pretrained)

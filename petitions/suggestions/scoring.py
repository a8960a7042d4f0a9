"""Storing what the served model says of petitions, and reading it back."""

from django.db import transaction
from django.utils import timezone

from petitions.office.actors import Actor
from petitions.records.models import Petition
from petitions.suggestions.models import Serving, Suggestion
from petitions.suggestions.predicting import predict


def score(petitions: list[Petition], *, explain: bool) -> None:
    serving = Serving.get()
    if not serving.is_on or not petitions:
        return
    predictions = predict(serving, [petition.text for petition in petitions], explain=explain)
    with transaction.atomic():
        # An edit, a switch of models or a repeated task may have come first.
        unscored = Petition.objects.filter(pk__in=[petition.pk for petition in petitions], scored=False)
        current = unscored.select_for_update().order_by("pk").only("text", "blind").in_bulk()
        now = Serving.get()
        if (now.version_id, now.member) != (serving.version_id, serving.member):
            return
        suggestions = [
            Suggestion(
                petition=current[petition.pk],
                version=serving.version,
                member=serving.member,
                text_checksum=Suggestion.checksum(petition.text),
                prediction=prediction,
            )
            for petition, prediction in zip(petitions, predictions, strict=True)
            if petition.pk in current and current[petition.pk].text == petition.text
        ]
        Suggestion.objects.bulk_create(suggestions)
        by_area: dict[str | None, list[int]] = {}
        for suggestion in suggestions:
            best = None if suggestion.petition.blind else suggestion.best
            by_area.setdefault(best["label"] if best else None, []).append(suggestion.petition_id)
        for code, ids in by_area.items():
            Petition.objects.filter(pk__in=ids).update(scored=True, suggested_area=code, updated=timezone.now())


def latest(petition: Petition) -> Suggestion | None:
    """The newest suggestion for the text as it now stands."""
    matching = Suggestion.objects.filter(petition=petition, text_checksum=Suggestion.checksum(petition.text))
    return matching.select_related("version").order_by("-pk").first()


def may_show(actor: Actor, petition: Petition) -> bool:
    """Whether a page may show the petition's suggestion."""
    return not petition.is_blind_for(actor) and Serving.is_enabled()

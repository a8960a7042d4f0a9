"""Storing what the served model says of petitions, and reading it back.

This is the only writer of `Petition.scored` and `Petition.suggested_area`.
"""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from petitions.lib import locks
from petitions.lib.compiled import compiled
from petitions.office.actors import Actor
from petitions.records import matter
from petitions.records.models import Petition, PetitionQuerySet
from petitions.records.models.petition import as_matter, matter_in
from petitions.suggestions import files
from petitions.suggestions.models import Serving, Suggestion
from petitions.suggestions.predicting import predict


def score(petitions: list[Petition], *, explain: bool) -> None:
    serving = Serving.get()
    if not serving.is_on or not petitions:
        return
    predictions = predict(serving, [petition.text for petition in petitions], explain=explain, parts=explain)
    attached = files.texts_of(petitions)
    predictions = [
        files.reconsider(serving, petition.text, prediction, attached.get(petition.pk, ""), explain=explain)
        for petition, prediction in zip(petitions, predictions, strict=True)
    ]
    with transaction.atomic():
        locks.share_configuration()  # before any row, or an area merge would deadlock with this
        # An edit, a switch of models or a repeated task may have come first.
        unscored = Petition.objects.filter(pk__in=[petition.pk for petition in petitions], scored=False)
        current = unscored.select_for_update().order_by("pk").only("text", "blind").in_bulk()
        now = Serving.get()
        if (now.version_id, now.member) != (serving.version_id, serving.member):
            return
        attached_now = files.texts_of(petitions)
        suggestions = [
            Suggestion(
                petition=current[petition.pk],
                version=serving.version,
                member=serving.member,
                text_checksum=Suggestion.checksum(petition.text),
                prediction=prediction,
            )
            for petition, prediction in zip(petitions, predictions, strict=True)
            if petition.pk in current
            and current[petition.pk].text == petition.text
            and attached_now.get(petition.pk) == attached.get(petition.pk)
        ]
        Suggestion.objects.bulk_create(suggestions)
        # The model also knows the office's own boilerplate.
        read = {s.petition: as_matter(s.prediction.get("matter", ()), s.petition.text) for s in suggestions}
        matter.store({petition: spans or matter_in(petition.text) for petition, spans in read.items()})
        by_area: dict[str | None, list[int]] = {}
        for suggestion in suggestions:
            best = None if suggestion.petition.blind else suggestion.best
            by_area.setdefault(best["label"] if best else None, []).append(suggestion.petition_id)
        for code, ids in by_area.items():
            Petition.objects.filter(pk__in=ids).update(scored=True, suggested_area=code, updated=timezone.now())


def rescore(petitions: Petition | PetitionQuerySet) -> None:
    """Withdraw the suggested area, and have the workers score again."""
    if isinstance(petitions, Petition):
        petitions.change(scored=False, suggested_area=None)
    else:
        locks.share_configuration()
        petitions.filter(scored=True, redacted=False).update(scored=False, suggested_area=None)


def stop_scoring(petition: Petition) -> None:
    """For a redacted petition, whose placeholder text must not be classified."""
    petition.change(scored=True)


def reveal(petition: Petition) -> None:
    """Fill in the suggested area, which is left empty while a petition awaits its blind review."""
    best = (suggestion := latest(petition)) and suggestion.best
    petition.change(suggested_area_id=best["label"] if best else None)


def latest(petition: Petition) -> Suggestion | None:
    """The newest suggestion for the text as it now stands."""
    return next(iter(_latest(petition.pk, Suggestion.checksum(petition.text))), None)


@compiled
def _latest(petition_id: int, checksum: int) -> QuerySet[Suggestion]:
    current = Suggestion.objects.filter(petition=petition_id, text_checksum=checksum)
    return current.select_related("version").order_by("-pk")[:1]


def latest_by_petition(petitions: Iterable[Petition]) -> dict[int, Suggestion]:
    """`latest` for many petitions in one query, keyed by petition id."""
    checksums = {petition.pk: Suggestion.checksum(petition.text) for petition in petitions}
    stored = Suggestion.objects.filter(petition__in=checksums).select_related("version").order_by("pk")
    return {one.petition_id: one for one in stored if one.text_checksum == checksums[one.petition_id]}


def may_show(actor: Actor, petition: Petition) -> bool:
    """Whether a page may show the petition's suggestion."""
    return not petition.is_blind_for(actor) and Serving.is_enabled()

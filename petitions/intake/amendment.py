"""Correcting a petition. The earlier text is kept, and the new one is screened afresh."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.intake.registration import Registrar
from petitions.jobs.queues import enqueue
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor
from petitions.privacy import secrecy
from petitions.records import history, search
from petitions.records.models import EarlierText, Petition, Priority, Reason
from petitions.screening import urgency
from petitions.screening.phrases import find_phrase
from petitions.suggestions.tasks import read_petition

AMENDED = audit.action("petition.amended", _("Corrected the record"))
EDITABLE = (
    "text", "channel", "municipality", "external_id", "priorities", "identity", "name", "cpf", "contact",
    "unsafe_to_contact",
)  # fmt: skip


@transaction.atomic
def amend(actor: Actor, petition_id: int, revision: int, **fields: Any) -> Petition:
    petition = Petition.objects.visible_to(actor).lock(petition_id)
    before = {name: getattr(petition, name) for name in EDITABLE}
    registrar = Registrar()
    for name in fields.keys() & before.keys():
        setattr(petition, name, fields[name])
    if petition.text.splitlines() == before["text"].splitlines():
        petition.text = before["text"]  # a browser rewrites line endings, which is no correction
    if petition.municipality != before["municipality"]:
        petition.comarca = ""
    registrar.tidy(petition)
    changed = {name: getattr(petition, name) for name in EDITABLE if getattr(petition, name) != before[name]}
    if not changed:
        return petition
    if petition.redacted:
        raise Refusal(gettext("This record was redacted and cannot be edited."))
    if petition.revision != revision:
        raise Conflict(gettext("Someone changed this petition while you were editing. Open it again."))

    petition.change(**changed, comarca=petition.comarca, priority=petition.priority, revision=revision + 1)
    search.index([petition])
    history.log(actor, AMENDED, petition, fields=list(changed))
    if Priority.DOMESTIC_VIOLENCE in set(petition.priorities) - set(before["priorities"]):
        secrecy.flag(actor, petition, Reason.PERSON)
    if "text" in changed:
        EarlierText.objects.create(petition=petition, text=before["text"])
        _screen_again(petition, registrar)
        enqueue(read_petition, petition.pk)
    return petition


def _screen_again(petition: Petition, registrar: Registrar) -> None:
    # What a person lowered or lifted was the earlier text.
    petition.change(
        screened=False,
        scored=False,
        suggested_area=None,
        urgent_passage=None,
        urgent_reason=petition.urgent_reason if petition.urgent else "",
        secret_reason=petition.secret_reason if petition.secret else "",
    )
    if phrase := find_phrase(registrar.office.urgent_phrases, petition.text):
        urgency.flag(SYSTEM, petition, Reason.PHRASE, urgent_phrase=phrase)
    if find_phrase(registrar.office.secret_phrases, petition.text):
        secrecy.flag(SYSTEM, petition, Reason.PHRASE)
    if registrar.is_in_secret_area(petition):
        secrecy.flag(SYSTEM, petition, Reason.AREA)

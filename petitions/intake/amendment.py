"""Correcting a petition. The earlier text is kept, and the new one is screened afresh."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.intake import history, search, secrecy, urgency
from petitions.intake.models import EarlierText, Petition, Priority, Reason
from petitions.intake.phrases import find_phrase
from petitions.intake.registration import Desk
from petitions.office import audit
from petitions.office.errors import Conflict, Refusal
from petitions.office.models import User

AMENDED = audit.action("petition.amended", _("Corrected the record"))
EDITABLE = (
    "text", "channel", "municipality", "external_id", "priorities", "identity", "name", "cpf", "contact",
    "unsafe_to_contact",
)  # fmt: skip


@transaction.atomic
def amend(user: User | None, petition_id: int, revision: int, **fields: Any) -> Petition:
    petition = Petition.objects.visible_to(user).lock(petition_id)
    before = {name: getattr(petition, name) for name in EDITABLE}
    desk = Desk()
    for name in fields.keys() & before.keys():
        setattr(petition, name, fields[name])
    if petition.text.splitlines() == before["text"].splitlines():
        petition.text = before["text"]  # a browser rewrites line endings, which is no correction
    if petition.municipality != before["municipality"]:
        petition.comarca = ""
    desk.tidy(petition)
    changed = {name: getattr(petition, name) for name in EDITABLE if getattr(petition, name) != before[name]}
    if not changed:
        return petition
    if petition.redacted:
        raise Refusal(gettext("This record was redacted and cannot be edited."))
    if petition.revision != revision:
        raise Conflict(gettext("Someone changed this petition while you were editing. Open it again."))

    petition.change(**changed, comarca=petition.comarca, priority=petition.priority, revision=revision + 1)
    search.index([petition])
    history.log(user, AMENDED, petition, fields=list(changed))
    if Priority.DOMESTIC_VIOLENCE in set(petition.priorities) - set(before["priorities"]):
        secrecy.flag(user, petition, Reason.PERSON)
    if "text" in changed:
        EarlierText.objects.create(petition=petition, text=before["text"])
        _screen_again(petition, desk)
    return petition


def _screen_again(petition: Petition, desk: Desk) -> None:
    # What a person lowered or lifted was the earlier text.
    petition.change(
        screened=False,
        scored=False,
        suggested_area=None,
        urgent_passage=None,
        urgent_reason=petition.urgent_reason if petition.urgent else "",
        secret_reason=petition.secret_reason if petition.secret else "",
    )
    if phrase := find_phrase(desk.office.urgent_phrases, petition.text):
        urgency.flag(None, petition, Reason.PHRASE, urgent_phrase=phrase)
    if find_phrase(desk.office.secret_phrases, petition.text):
        secrecy.flag(None, petition, Reason.PHRASE)
    if desk.is_in_secret_area(petition):
        secrecy.flag(None, petition, Reason.AREA)

"""A petition as plain data, showing no more than its page would show the same person."""

import re
import uuid
from typing import Any

from django.utils import timezone

from petitions.exports.columns import PROTOCOL
from petitions.groups import facts
from petitions.ml.text import mask
from petitions.office.actors import OPERATOR, Actor
from petitions.office.models import Area, Unit
from petitions.records.covering import blank_out
from petitions.records.models import Identity, Part, Petition

# The columns that `Serializer` reads.
FIELDS = (
    "id", "created", "external_id", "received", "area_id", "source", "municipality", "comarca", "unit_id",
    "channel", "state", "outcome", "secondary_areas", "suggested_area_id", "clerk_area_id", "blind",
    "registered_by_id", "urgent", "secret", "secret_reason", "priorities", "identity", "name", "cpf", "contact",
    "unsafe_to_contact", "key", "covered", "text",
)  # fmt: skip


def public_key(petition: Petition) -> uuid.UUID:
    """Identifies a row whose text is hidden. An imported row's own key is a hash of its text, against which the
    hidden words could be guessed."""
    return uuid.uuid5(uuid.NAMESPACE_OID, f"{petition.pk} {petition.created.timestamp()}")


class Serializer:
    """Makes records for one reader. Nothing is hidden from the operator."""

    def __init__(self, actor: Actor, *, masked: bool = False) -> None:
        self._actor, self._masked = actor, masked
        self._zone = timezone.get_default_timezone()
        self._areas = dict(Area.objects.values_list("code", "name"))
        self._units = dict(Unit.objects.values_list("pk", "name"))
        self._groups = facts.groups_known_to(actor)
        self._originals: dict[int, Any] = {
            pk: rest for pk, *rest in Part.objects.values_list("pk", "original", "original__created")
        }

    def serialize(self, petition: Petition) -> dict[str, Any]:
        received = petition.received.astimezone(self._zone)
        blind = petition.is_blind_for(self._actor)
        hidden = self._masked or (self._actor is not OPERATOR and petition.has_covered_text)
        nameless = hidden and (self._masked or petition.identity != Identity.IDENTIFIED)
        return {
            PROTOCOL: petition.protocol,
            "external_id": petition.external_id,
            "received": received.isoformat(),
            "day": received.date().isoformat(),
            "area": petition.area_id,
            "area_name": self._areas.get(petition.area_id or ""),
            "source": petition.source,
            "municipality": petition.municipality,
            "comarca": petition.comarca,
            "unit": self._units.get(petition.unit_id),
            "channel": petition.channel,
            "state": petition.state,
            "outcome": petition.outcome,
            "secondary_areas": petition.secondary_areas,
            "suggested_area": None if blind else petition.suggested_area_id,
            "clerk_area": None if blind else petition.clerk_area_id,
            "urgent": petition.urgent,
            "secret": petition.secret,
            "secret_until_screened": petition.secret_until_screened,
            "priorities": petition.priorities,
            "identity": petition.identity,
            **{name: "" if nameless else getattr(petition, name) for name in ("name", "cpf", "contact")},
            "unsafe_to_contact": petition.unsafe_to_contact,
            # A passage matches whatever its punctuation, so it can do without the list's separators.
            "covered": [] if hidden else [re.sub("[#|]", " ", passage) for passage in petition.covered],
            "key": str(key) if (key := public_key(petition) if hidden else petition.key) else None,
            "split_from": self._split_from(petition),
            "group": self._groups.get(petition.pk),
            "text": self._text(petition) if hidden else petition.text,
        }

    def _split_from(self, petition: Petition) -> str | None:
        if (original := self._originals.get(petition.pk)) is None:
            return None
        return Petition(pk=original[0], created=original[1]).protocol

    def _text(self, petition: Petition) -> str:
        if not self._masked:
            return petition.readable_text
        return blank_out(mask(petition.readable_text), petition.name, petition.cpf, petition.contact)

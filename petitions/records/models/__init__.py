from petitions.records.models.additions import Addition, ScreeningHold
from petitions.records.models.alerts import Alert
from petitions.records.models.attachments import Attachment
from petitions.records.models.choices import Channel, Identity, Outcome, Priority, Reason, Source, State
from petitions.records.models.exclusions import CheckedName, Exclusion, RestrictedRoute
from petitions.records.models.notes import Note
from petitions.records.models.parts import Part
from petitions.records.models.petition import Petition
from petitions.records.models.scope import PetitionQuerySet
from petitions.records.models.search import SearchEntry
from petitions.records.models.versions import EarlierText

__all__ = [
    "Addition",
    "Alert",
    "Attachment",
    "Channel",
    "CheckedName",
    "EarlierText",
    "Exclusion",
    "Identity",
    "Note",
    "Outcome",
    "Part",
    "Petition",
    "PetitionQuerySet",
    "Priority",
    "Reason",
    "RestrictedRoute",
    "ScreeningHold",
    "SearchEntry",
    "Source",
    "State",
]

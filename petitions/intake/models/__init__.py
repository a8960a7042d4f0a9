from petitions.intake.models.choices import Channel, Identity, Outcome, Priority, Reason, Source, State
from petitions.intake.models.petition import Petition
from petitions.intake.models.related import Alert, Attachment, EarlierText, Note, SearchEntry
from petitions.intake.models.scope import PetitionQuerySet

__all__ = [
    "Alert",
    "Attachment",
    "Channel",
    "EarlierText",
    "Identity",
    "Note",
    "Outcome",
    "Petition",
    "PetitionQuerySet",
    "Priority",
    "Reason",
    "SearchEntry",
    "Source",
    "State",
]

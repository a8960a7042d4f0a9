from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Channel(TextChoices):
    IN_PERSON = "in_person", _("In person")
    PHONE = "phone", _("Telephone")
    EMAIL = "email", _("E-mail")
    WEB = "web", _("Web form")
    WHATSAPP = "whatsapp", _("WhatsApp")
    LETTER = "letter", _("Letter")
    OMBUDSMAN = "ombudsman", _("Ombudsman")
    OFFICIAL_LETTER = "official_letter", _("Official letter")
    OTHER = "other", _("Other")


class Identity(TextChoices):
    IDENTIFIED = "identified", _("Identified")
    WITHHELD = "withheld", _("Identity withheld")
    ANONYMOUS = "anonymous", _("Anonymous")


class Priority(TextChoices):
    OVER_80 = "over_80", _("80 or older")
    OVER_60 = "over_60", _("60 or older")
    CHILD = "child", _("Child or adolescent")
    DISABILITY = "disability", _("Disability")
    SERIOUS_ILLNESS = "serious_illness", _("Serious illness")
    DOMESTIC_VIOLENCE = "domestic_violence", _("Domestic violence")


class State(TextChoices):
    WAITING = "waiting", _("Awaiting validation")
    ASKING = "asking", _("Awaiting details")
    CONFIRMING = "confirming", _("Destination to confirm")
    FORWARDED = "forwarded", _("Forwarded")
    VALIDATED = "validated", _("Validated")
    RECEIVED = "received", _("Received by the unit")
    REFERRED = "referred", _("Handed to an outside body")
    CLOSED = "closed", _("Closed at triage")
    SPLIT = "split", _("Split into parts")
    WITHDRAWN = "withdrawn", _("Part withdrawn")
    HISTORY = "history", _("Imported history")


# The states in which the triage deadline runs.
OPEN = (State.WAITING, State.ASKING, State.CONFIRMING, State.FORWARDED)


class Outcome(TextChoices):
    """The ways out of triage that are not an area."""

    NOT_OURS = "not_ours", _("Not the MP's business")
    INSUFFICIENT = "insufficient", _("Not enough information")
    GUIDANCE = "guidance", _("Guidance given")


class Source(TextChoices):
    """Who gave a petition its area, and whether they saw the suggestion."""

    IMPORTED = "imported", _("Imported, not reviewed")
    IMPORTED_REVIEWED = "imported_reviewed", _("Imported, reviewed")
    SEEN = "seen", _("Prosecutor")
    BLIND = "blind", _("Prosecutor, blind")
    RECEIVER = "receiver", _("Receiving unit")
    AUTOMATIC = "automatic", _("Automatic")


class Reason(TextChoices):
    """Why a petition is urgent, or secret."""

    PERSON = "person", _("Marked by staff")
    PHRASE = "phrase", _("The account has a listed phrase")
    MODEL = "model", _("The model saw signs of risk")
    ADDITION = "addition", _("A later text shows signs of risk")
    AREA = "area", _("The area is always secret")
    INHERITED = "inherited", _("Inherited from a linked petition")
    STAFF = "staff", _("It names a member of staff")
    UNSCREENED = "unscreened", _("Not yet screened")

"""What may be sent to whom. An abuser may read the citizen's mail, or find their code."""

from django.conf import settings
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from petitions.answers import addresses
from petitions.answers.models import AnswerSettings, Correspondence
from petitions.records import parts
from petitions.records.models import Petition


class Obstacle(TextChoices):
    """Why no e-mail goes out."""

    OFF = "off", _("Answers are switched off.")
    UNSAFE = "unsafe", _("It is not safe to write to this person.")
    NO_ADDRESS = "no_address", _("There is no e-mail address to write to.")
    NO_SERVER = "no_server", _("No mail server is set up.")
    NOT_OPENED = "not_opened", _("This petition came by import or before answers were on, so it gets no e-mail.")
    UNSCREENED = "unscreened", _("Nothing is sent before screening.")
    SECRET = "secret", _("The petition is secret, and the citizen has not said that writing is safe.")
    UNCONFIRMED = "unconfirmed", _("The citizen has not confirmed the e-mail address.")


def address_of(petition: Petition, correspondence: Correspondence | None) -> str:
    return addresses.find_in(petition.contact, prefer=correspondence.address if correspondence else "")


def obstacle(petition: Petition, correspondence: Correspondence | None, config: AnswerSettings) -> Obstacle | None:
    """A part of a split petition is held back by whatever holds back the original, too."""
    both = {petition, parts.origin(petition)}
    address = address_of(petition, correspondence)
    if not config.enabled:
        return Obstacle.OFF
    if any(each.unsafe_to_contact for each in both):
        return Obstacle.UNSAFE
    if not address or addresses.would_loop(address, config.reply_to):
        return Obstacle.NO_ADDRESS
    if not settings.MAIL_IS_SET_UP:
        return Obstacle.NO_SERVER
    if correspondence is None:
        return Obstacle.NOT_OPENED
    if any(address_of(each, correspondence) != correspondence.address for each in both):
        return Obstacle.NO_ADDRESS  # a correction that one of them lacks, or that has yet to be followed
    if not all(each.screened for each in both):
        return Obstacle.UNSCREENED
    if any(each.secret for each in both) and not correspondence.safe_to_write:
        return Obstacle.SECRET
    return None if correspondence.confirmed else Obstacle.UNCONFIRMED


def is_guarded(petition: Petition, correspondence: Correspondence | None) -> bool:
    """Whether pages and papers for the citizen must name no unit, since its name tells the subject."""
    both = {petition, parts.origin(petition)}
    said_safe = correspondence is not None and correspondence.safe_to_write
    return any(each.unsafe_to_contact or (each.secret and not said_safe) for each in both)

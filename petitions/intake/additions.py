"""Text that joins a petition after its account: a file's text, a reply, further information or an appeal."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.intake import attachments as files
from petitions.jobs.queues import enqueue
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import User
from petitions.records import history, search, states
from petitions.records.models import Addition, Attachment, Petition
from petitions.records.validators import validate_storable
from petitions.routing import restriction
from petitions.screening import risk
from petitions.screening.tasks import screen_petitions

Kind = Addition.Kind

ADDED = {
    Kind.FILE: audit.action("petition.attachment_read", _("Read the text of an attachment")),
    Kind.REPLY: audit.action("petition.reply_added", _("Replied by e-mail")),
    Kind.INFORMATION: audit.action("petition.information_added", _("Added information")),
    Kind.APPEAL: audit.action("petition.appeal_added", _("Sent the text of an appeal")),
}


@transaction.atomic
def add(
    actor: Actor,
    petition: Petition,
    kind: Addition.Kind,
    text: str,
    attachments: Sequence[files.Upload] = (),
    *,
    source: Attachment | None = None,
) -> Addition:
    """Add a text, the actor's uploads, or both. `source` is the file whose text, or part of it, this is.

    For a citizen, the caller has checked their proof. A retry returns the first addition.
    """
    reachable = Petition.objects.visible_to(actor) if isinstance(actor, User) else Petition.objects.all()
    petition.refresh_from_db(from_queryset=Petition.objects.filter(pk=reachable.lock(petition.pk).pk))
    if petition.redacted:
        raise Refusal(gettext("This record was redacted, so nothing can be added to it."))
    if not (text := text.strip()) and not attachments:
        raise Refusal(gettext("Write something, or attach a file."))
    try:
        validate_storable(text)
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from error
    same = petition.additions.filter(kind=kind, text=text, source=source)
    recent = same if source else same.filter(created__gte=timezone.now() - history.RESENT_WITHIN)
    if not files.link(actor, petition, attachments) and (first := recent.last()):
        return first

    if not (source and source.texts.exists()):
        history.log(actor, ADDED[kind], petition)
    addition = Addition.objects.create(petition=petition, kind=kind, text=text, source=source)
    addition.attachments.set(attachments)
    states.revise(petition)  # or a decision made on an earlier page would close an alert that nobody saw
    search.extend(addition)
    restriction.check(petition, text)
    risk.screen_phrases(addition)
    enqueue(screen_petitions)
    return addition

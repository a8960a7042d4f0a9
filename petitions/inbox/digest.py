"""One e-mail a day that tells each person how much waits for them, and nothing about it."""

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from petitions.inbox import receiving
from petitions.inbox.models import Digest
from petitions.jobs.queues import LONG, job
from petitions.office import mail
from petitions.office.models import Office, Role, User
from petitions.privacy import data_requests
from petitions.records.models import Petition
from petitions.records.models.petition import DUE_SOON
from petitions.review.queue import waiting_for


def counts_for(user: User) -> dict[str, int]:
    """A substitute's counts include the absent prosecutor's units."""
    today = timezone.localdate()
    waiting: dict[str, QuerySet] = {_("To hand to an outside body"): receiving.to_hand_off(user)}
    if user.has_role(Role.PROSECUTOR):
        incoming = receiving.incoming(user)
        mine = waiting_for(user) | incoming | receiving.to_hand_off(user)
        waiting = {
            pgettext("count", "Urgent"): mine.filter(urgent=True),
            pgettext("count", "Overdue"): mine.filter(due__lt=today),
            _("Due within three days"): mine.filter(due__range=(today, today + DUE_SOON)),
            _("To validate"): waiting_for(user),
            _("To receive"): incoming,
            **waiting,
            _("Records under a data-subject request"): data_requests.pending_for(user),
        }
    if user.has_role(Role.MANAGER):
        office = Petition.objects.known_to(
            user
        ).open()  # secret ones too: a total for the whole office names no case
        waiting[_("Overdue in the whole office")] = office.filter(due__lt=today)
    return {label: count for label, rows in waiting.items() if (count := rows.count())}


@job(LONG, every=60, threaded=True)
def send_digests() -> None:
    """Nobody is written to while away, or when nothing waits. A message that fails is tried again."""
    now = timezone.localtime()
    if now.hour < Office.get().digest_hour:
        return
    today = now.date()
    for user in mail.reachable(User.objects.present().exclude(digest__day=today)):
        Digest.objects.get_or_create(user=user)
        digest = Digest.objects.filter(user=user)
        # Of two workers, the one whose update changes the row is the one that writes.
        if digest.exclude(day=today).update(day=today) and not _write_to(user):
            digest.update(day=None)


def _write_to(user: User) -> bool:
    lines = [f"{label}: {count}" for label, count in counts_for(user).items()]
    return not lines or mail.send(user, _("Triagem: what waits for you today"), "\n".join(lines))

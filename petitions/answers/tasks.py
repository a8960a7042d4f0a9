from django.utils import timezone

from petitions.answers import details, following, sending
from petitions.answers.models import AnswerSettings, Message
from petitions.jobs import heartbeats
from petitions.jobs.queues import SHORT, enqueue, job
from petitions.office import mail

BATCH = 50


@job(SHORT, every=30)
def end_waits() -> None:
    details.return_those_due()


@job(SHORT, every=15, threaded=True)
def answer_citizens() -> None:
    config = AnswerSettings.get()
    if not config.enabled:
        return
    following.catch_up(config)
    due = Message.objects.filter(send_at__lte=timezone.now()).order_by("send_at")
    ids = list(due.values_list("pk", flat=True)[:BATCH])
    for pk in ids:
        if mail.is_backing_off():
            return
        sending.send(pk)
        heartbeats.advance()
    if ids:  # there may be more, and one that was held back may have left a request to confirm
        enqueue(answer_citizens)

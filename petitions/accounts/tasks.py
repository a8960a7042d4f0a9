from django.core.management import call_command

from petitions.accounts import passwords
from petitions.jobs.queues import SHORT, job


@job(SHORT, threaded=True)
def mail_password_link(user_id: int) -> None:
    """In a worker, so that the page's delay does not tell whether an account exists."""
    for user in passwords.local_people().filter(pk=user_id):
        passwords.mail_link(user, passwords.link_for(user))


@job(SHORT, every=3600)
def clear_sessions() -> None:
    call_command("clearsessions")

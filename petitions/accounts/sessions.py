from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone

from petitions.office.models import User


def end_all(user: User) -> None:
    """Sign the person out everywhere. A session that was only refused would work again once access came back."""
    current = Session.objects.filter(expire_date__gt=timezone.now())
    own = [session.pk for session in current if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()

"""Sessions, and finding who is signed in. Every request does that, so its two queries are compiled."""

from datetime import datetime

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from petitions.lib.compiled import compiled
from petitions.office.models import User


class SessionStore(db.SessionStore):
    def load(self) -> dict:
        if found := _session_data(self.session_key or "", timezone.now()):
            return self.decode(found[0])
        return super().load()  # which forgets the key


class Backend(AuthenticationBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(filter(self.user_can_authenticate, _user(user_id)), None)


def end_all(user: User) -> None:
    """Sign the person out everywhere. A session that was only refused would work again once access came back."""
    current = Session.objects.filter(expire_date__gt=timezone.now())
    own = [session.pk for session in current if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()


@compiled
def _session_data(key: str, now: datetime) -> QuerySet[Session, str]:
    return Session.objects.filter(pk=key, expire_date__gt=now).values_list("session_data", flat=True)


@compiled
def _user(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk).order_by()

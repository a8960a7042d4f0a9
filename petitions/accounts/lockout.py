"""Reading and clearing allauth's counts of failed sign-ins, for which it has no public functions."""

import time
from collections.abc import Iterable

from allauth.core.internal import ratelimit
from django.core.cache import cache
from django.http import HttpRequest

from petitions.office.models import User


def locked(users: Iterable[User]) -> set[User]:
    """Those who are refused just now, whatever password or code they type."""
    counters = {
        key: (user, rate)
        for user in users
        for key, rate in (_password_counters(user) | _code_counters(user)).items()
    }
    found = set()
    for key, failures in cache.get_many(counters).items():
        user, rate = counters[key]
        allowed, _failures = ratelimit.apply_rate(failures, time.time(), rate, dry_run=True)
        if not allowed:
            found.add(user)
    return found


def forget_wrong_passwords(user: User) -> None:
    cache.delete_many(list(_password_counters(user)))


def forget_wrong_codes(user: User) -> None:
    cache.delete_many(list(_code_counters(user)))


def _password_counters(user: User) -> dict[str, ratelimit.Rate]:
    return _counters(f"login:{user.username.lower()}")


def _code_counters(user: User) -> dict[str, ratelimit.Rate]:
    return _counters(f"mfa-auth-user-{user.pk}")


def _counters(key: str) -> dict[str, ratelimit.Rate]:
    """The cache key under which each limit counts."""
    limit = {"app": "allauth.account", "action": "login_failed"}
    return {
        ratelimit.get_cache_key(HttpRequest(), rate=rate, key=key, **limit): rate
        for rate in ratelimit.get_rates(**limit)
    }

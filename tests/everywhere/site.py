"""Every route of the app, found from the URL configuration so that a new one cannot be left out."""

from django.db import transaction
from django.urls import get_resolver, reverse

from petitions.office.models import AuditEntry

# One row of every table has this key, so that any route can be filled in with it.
KEY = 7001
ARGUMENTS = {
    "pk": KEY,
    "decision_id": KEY,
    "joining_id": KEY,
    "dossier_id": KEY,
    "message_id": KEY,
    "petition_id": KEY,
    "kind": "closing",
    "code": "HEA",
    "name": "note",
    "provider_id": "oidc",
    "uidb64": "x",
    "token": "x",
    "key": "x",
}


def urls(patterns=None, namespace=""):
    """Route name -> URL."""
    found = {}
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(pattern, "url_patterns"):
            found |= urls(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace)
        elif pattern.name:
            arguments = {name: ARGUMENTS[name] for name in pattern.pattern.regex.groupindex}
            found[namespace + pattern.name] = reverse(namespace + pattern.name, kwargs=arguments)
    return found


def request(client, method, url, data=None):
    """Make a request, and take back whatever it changed."""
    with transaction.atomic():
        response = getattr(client, method)(url, data)
        response.body = response.getvalue().decode(errors="replace")
        response.audit_entries = AuditEntry.objects.filter(petition_id=KEY).count()
        transaction.set_rollback(True)
    return response

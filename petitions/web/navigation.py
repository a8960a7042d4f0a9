"""The sidebar of each role, and the context processor that gives templates the sidebar and the theme."""

from functools import cache
from typing import Any

from django.db.models import Exists, QuerySet
from django.http import HttpRequest
from django.urls import resolve, reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from petitions.answers.models import AnswerSettings
from petitions.lib.compiled import compiled
from petitions.mailbox.models import Mailbox
from petitions.office.models import Office, Role, User
from petitions.screening import alerts

THEMES = {"auto": _("Automatic theme"), "light": _("Light theme"), "dark": _("Dark theme")}

# By the name of its URL, which is also that of its icon. Each link shows to the roles that reach its page.
SECTIONS: dict[str, dict[str, Any]] = {
    "": {
        "home": _("Home"),
        "intake": _("New petition"),
        "queue": _("Validation queue"),
        "prepare": _("Prepare decisions"),
        "inbox": _("Forwardings"),
        "tray": _("E-mail tray"),
        "answers": _("Answers to citizens"),
        "petitions": _("Petitions"),
        "lookup": _("Look up a protocol"),
    },
    gettext_noop("Oversight"): {
        "backlog": _("Backlog by unit"),
        "statistics": _("Statistics"),
        "models": _("Models"),
        "label_review": _("Review of history"),
        "roster": _("Duty roster"),
        "audit": _("Audit trail"),
        "data_requests": _("Data-subject requests"),
    },
    gettext_noop("Administration"): {
        "users": _("Users"),
        "areas": _("Areas"),
        "units": _("Units"),
        "rules": _("Routing rules"),
        "channels": _("Channels and answers"),
        "restricted_route": _("Complaints about staff"),
        "imports": _("Imports"),
        "api_tokens": _("API tokens"),
        "office_settings": _("Settings"),
        "status": _("System status"),
    },
}


def context(request: HttpRequest) -> dict[str, Any]:
    theme = request.COOKIES.get("theme")
    # Templates call `navigation` when they use it, so a fragment pays nothing for it.
    return {
        "theme": theme if theme in THEMES else "auto",
        "themes": THEMES,
        "draft_key": lambda: salted_hmac("drafts", str(request.user.pk), algorithm="sha256").hexdigest(),
        "navigation": lambda: _sections(request),
        "unanswered_alerts": lambda: alerts.unanswered(request.user).count(),  # type: ignore[arg-type]
    }


def _sections(request: HttpRequest) -> list[dict[str, Any]]:
    user = request.user
    if not isinstance(user, User):
        return []
    off = _switched_off(user)
    names = [name for links in SECTIONS.values() for name in links if name not in off]
    urls = {name: _url(name) for name in names if user.has_role(*_roles(name))}
    above = [url for url in urls.values() if url == request.path or (url != "/" and request.path.startswith(url))]
    current = max(above, key=len, default=None)
    sections = []
    for title, links in SECTIONS.items():
        shown = [
            {"icon": name, "label": label, "url": url, "current": url == current}
            for name, label in links.items()
            if (url := urls.get(name))
        ]
        if shown:
            sections.append({"title": title and _(title), "links": shown})
    return sections


def _switched_off(user: User) -> set[str]:
    """Of the links to what an administrator must first switch on."""
    ((answers, has_mailbox),) = _switches()
    mailbox = Mailbox.get() if has_mailbox else None
    switches = {"answers": answers, "tray": mailbox and mailbox.receiving_unit.pk in user.unit_ids}
    return {name for name, is_on in switches.items() if not is_on}


@compiled
def _switches() -> QuerySet[Office, tuple[bool, bool]]:
    return Office.objects.values_list(
        Exists(AnswerSettings.objects.filter(enabled=True)), Exists(Mailbox.objects.all())
    )


@cache
def _url(name: str) -> str:
    return reverse(name)


@cache
def _roles(name: str) -> tuple[Role, ...]:
    return resolve(_url(name)).func.roles  # type: ignore[attr-defined]

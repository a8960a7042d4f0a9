"""The sidebar of each role, and the context processor that gives templates the sidebar and the theme."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import resolve, reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from petitions.answers.models import AnswerSettings
from petitions.mailbox.models import Mailbox
from petitions.office.models import Role, User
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
# Links to what an administrator must first switch on.
SWITCHES: dict[str, Callable[[User], bool]] = {
    "answers": lambda user: AnswerSettings.objects.filter(enabled=True).exists(),
    "tray": lambda user: (mailbox := Mailbox.get()) is not None and mailbox.receiving_unit.pk in user.unit_ids,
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
    names = [name for links in SECTIONS.values() for name in links if user.has_role(*_roles(name))]
    urls = {name: reverse(name) for name in names if name not in SWITCHES or SWITCHES[name](user)}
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


@cache
def _roles(name: str) -> tuple[Role, ...]:
    return resolve(reverse(name)).func.roles  # type: ignore[attr-defined]

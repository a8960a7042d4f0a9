"""The sidebar of each role, and the context processor that gives templates the sidebar and the theme."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Role, User
from petitions.screening import alerts
from petitions.web.permissions import MANAGEMENT, OVERSEERS, READERS

THEMES = {"auto": _("Automatic theme"), "light": _("Light theme"), "dark": _("Dark theme")}

_PROSECUTOR = (Role.PROSECUTOR,)
_ADMINISTRATOR = (Role.ADMINISTRATOR,)


class Link(NamedTuple):
    name: str  # of the URL, and of the icon
    label: Any
    roles: tuple[Role, ...]


SECTIONS: list[tuple[Any, list[Link]]] = [
    (
        "",
        [
            Link("home", _("Home"), tuple(Role)),
            Link("intake", _("New petition"), READERS),
            Link("queue", _("Validation queue"), _PROSECUTOR),
            Link("inbox", _("Forwardings"), READERS),
            Link("petitions", _("Petitions"), READERS),
            Link("lookup", _("Look up a protocol"), READERS),
        ],
    ),
    (
        _("Oversight"),
        [
            Link("statistics", _("Statistics"), OVERSEERS),
            Link("models", _("Models"), OVERSEERS),
            Link("label_review", _("Review of history"), _PROSECUTOR),
            Link("roster", _("Duty roster"), MANAGEMENT),
            Link("audit", _("Audit trail"), MANAGEMENT),
            Link("data_requests", _("Data-subject requests"), (Role.PROSECUTOR, Role.ADMINISTRATOR)),
        ],
    ),
    (
        _("Administration"),
        [
            Link("users", _("Users"), _ADMINISTRATOR),
            Link("areas", _("Areas"), _ADMINISTRATOR),
            Link("units", _("Units"), _ADMINISTRATOR),
            Link("rules", _("Routing rules"), _ADMINISTRATOR),
            Link("imports", _("Imports"), _ADMINISTRATOR),
            Link("api_tokens", _("API tokens"), _ADMINISTRATOR),
            Link("office_settings", _("Settings"), _ADMINISTRATOR),
            Link("status", _("System status"), _ADMINISTRATOR),
        ],
    ),
]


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
    urls = {link.name: reverse(link.name) for _, links in SECTIONS for link in links if user.has_role(*link.roles)}
    above = [url for url in urls.values() if url == request.path or (url != "/" and request.path.startswith(url))]
    current = max(above, key=len, default=None)
    sections = []
    for title, links in SECTIONS:
        shown = [
            {"icon": link.name, "label": link.label, "url": url, "current": url == current}
            for link in links
            if (url := urls.get(link.name))
        ]
        if shown:
            sections.append({"title": title, "links": shown})
    return sections

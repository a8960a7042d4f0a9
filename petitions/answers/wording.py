"""The text of a message. A template is plain text with `{names}`, none of which stands for the account."""

import re
import tomllib
from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.answers import codes, safety
from petitions.answers.models import AnswerSettings, Kind, Message, Template
from petitions.lib.dates import format_date
from petitions.lib.errors import Refusal
from petitions.office.models import Office
from petitions.records import parts
from petitions.records.closing import ClosingReason

STATUS_PATH = "cidadao/acompanhar/"
CONFIRMATION_PATH = "cidadao/confirmar/"

MEANINGS = {
    "protocolo": _("the protocol number"),
    "orgao": _("the office's name"),
    "link": _("the page that the citizen should open"),
    "codigo": _("the secret code"),
    "prazo": _("the time to answer or appeal, as in “até 18/01/2027”"),
    "unidade": _("the unit or outside body that has the petition"),
    "motivo": _("the reason for closing"),
}
IN_SUBJECT = ("protocolo", "orgao")  # a subject shows on a locked phone
# What each kind must say. It may also have the link, and the names that a subject may.
REQUIRED = {
    Kind.ACKNOWLEDGEMENT: ("protocolo", "codigo"),
    Kind.CONFIRMATION: ("link",),
    Kind.DETAILS: ("prazo",),
    Kind.FORWARDING: ("unidade",),
    Kind.CLOSING: ("motivo", "prazo"),
    Kind.CORRECTION: (),
}
EXPLANATIONS = {
    ClosingReason.NOT_OURS: _("The matter is not one that the Ministério Público can act on."),
    ClosingReason.INSUFFICIENT: _("There was not enough information to look into the facts."),
    ClosingReason.GUIDANCE: _("You were given guidance, and nothing more is for the Ministério Público to do."),
    ClosingReason.HANDLED: _("The facts are already being investigated, are in court or have been solved."),
    ClosingReason.INSIGNIFICANT: _("The harm reported is too slight for the Ministério Público to act."),
    ClosingReason.INCOMPREHENSIBLE: _("We could not understand what happened."),
    ClosingReason.UNANSWERED: _("We asked for more information, and it did not come."),
}
_NAME = re.compile(r"\{(\w+)\}")


class Text(NamedTuple):
    subject: str
    body: str


def template_of(kind: str) -> Template:
    return Template.objects.filter(kind=kind).first() or Template(kind=kind, **_defaults()[kind])


def names_in(kind: str) -> list[str]:
    return list(dict.fromkeys([*IN_SUBJECT, "link", *REQUIRED[Kind(kind)]]))


def check(template: Template) -> None:
    for text, allowed in ((template.subject, IN_SUBJECT), (template.body, names_in(template.kind))):
        if unknown := [name for name in _NAME.findall(text) if name not in allowed]:
            problem = gettext("%(name)s cannot be used there. Use only %(names)s.")
            raise Refusal(problem % {"name": _listed(unknown[:1]), "names": _listed(allowed)})
    if missing := [name for name in REQUIRED[Kind(template.kind)] if f"{{{name}}}" not in template.body]:
        raise Refusal(gettext("The text must have %(names)s.") % {"names": _listed(missing)})


def write(message: Message, config: AnswerSettings, until: date | None = None) -> Text:
    """`until` is the last day to appeal, if the notice goes out now. A paper does not know when it will arrive."""
    petition, correspondence = message.petition, codes.correspondence_of(message.petition)
    is_confirmation = message.kind == Kind.CONFIRMATION
    with translation.override(settings.LANGUAGE_CODE):
        values = _common(f"{CONFIRMATION_PATH}{message.token}/" if is_confirmation else STATUS_PATH)
        values |= {"protocolo": petition.protocol, "prazo": _term(message.until or until, config)}
        if message.kind == Kind.ACKNOWLEDGEMENT and correspondence:
            values["codigo"] = codes.formatted(correspondence.code)
        if message.reason:
            values["motivo"] = str(EXPLANATIONS[ClosingReason(message.reason)])
        if message.unit:
            guarded = safety.is_guarded(petition, correspondence)
            values["unidade"] = gettext("the unit responsible") if guarded else message.unit.name
        subject, body = fill(template_of(message.kind), values)
        remarks = []
        if message.replaces and message.kind != Kind.CORRECTION:
            remarks.append(gettext("This notice replaces the earlier one."))
        if (origin := parts.origin(petition)) != petition:
            remark = gettext("Your petition %(whole)s was divided by subject. This is about its part %(part)s.")
            remarks.append(remark % {"whole": origin, "part": petition})
    return Text(subject, "\n\n".join([*remarks, body]))


def sample(template: Template) -> Text:
    today = date.today()
    with translation.override(settings.LANGUAGE_CODE):
        values = {
            "protocolo": f"{today.year}-000123",
            "codigo": "ABCD-EFGH-JKMN",
            "prazo": _term(today, AnswerSettings()),
            "unidade": gettext("the unit responsible"),
            "motivo": str(EXPLANATIONS[ClosingReason.INSUFFICIENT]),
        }
    path = f"{CONFIRMATION_PATH}…" if template.kind == Kind.CONFIRMATION else STATUS_PATH
    return fill(template, _common(path) | values)


def fill(template: Template, values: Mapping[str, str]) -> Text:
    """In one pass, so that a value is never read as a template."""
    subject, body = (
        _NAME.sub(lambda name: values.get(name[1], name[0]), text) for text in (template.subject, template.body)
    )
    return Text(" ".join(subject.split()), body)


def link_to(path: str) -> str:
    return f"{settings.TRIAGEM_PUBLIC_URL}/{path}"


def _common(path: str) -> dict[str, str]:
    return {"orgao": Office.get().name, "link": link_to(path)}


def _term(until: date | None, config: AnswerSettings) -> str:
    if until:
        return gettext("by %(date)s") % {"date": format_date(until)}
    return gettext("within %(days)s days of getting this notice") % {"days": config.appeal_days}


def _listed(names: Any) -> str:
    return ", ".join(f"{{{name}}}" for name in names)


@cache
def _defaults() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("templates.toml").read_text(encoding="utf-8"))

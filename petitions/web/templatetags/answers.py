"""What shared pages show of answers. While they are off, a page pays one small query."""

from typing import Any

from django import template
from django.template import RequestContext
from django.utils.safestring import SafeString

from petitions.answers import appeals, details, notices, replies
from petitions.answers.models import AnswerSettings
from petitions.office import audit
from petitions.records import history
from petitions.records.closing import FURTHER_REASONS, ClosingReason
from petitions.records.models import State
from petitions.review import labelling
from petitions.web.answers import staff

register = template.Library()

_RETURNS = (details.CAME, details.LAPSED, appeals.APPEALED)


@register.simple_tag(takes_context=True)
def answers_panel(context: RequestContext) -> dict[str, Any]:
    return staff.panel(context["request"].user, context["petition"], answers_for_it=context["answers_for_it"])


@register.simple_tag(takes_context=True)
def answers_owed(context: RequestContext) -> bool:
    user = context["request"].user
    return _are_on(context) and (notices.to_deliver(user).exists() or replies.unread(user).exists())


@register.simple_tag(takes_context=True)
def further_reasons(context: RequestContext) -> list[ClosingReason]:
    return list(FURTHER_REASONS) if context["request"].user.is_prosecutor and _are_on(context) else []


@register.simple_tag(takes_context=True)
def may_ask(context: RequestContext) -> bool:
    petition = context["petition"]
    can_wait = petition.state == State.WAITING and not petition.urgent
    return can_wait and context["request"].user.is_prosecutor and _are_on(context)


@register.simple_tag(takes_context=True)
def ask_form(context: RequestContext) -> SafeString:
    petition = context["petition"]
    form = staff.AskInQueueForm(initial={"revision": petition.revision}, auto_id="ask-%s")
    return staff.with_dates(form, petition).render()


@register.simple_tag(takes_context=True)
def why_it_is_back(context: RequestContext) -> str:
    petition = context["petition"]
    if not (petition.revision and _are_on(context)):
        return ""
    actions = history.events(petition).values_list("action", flat=True)
    last = next((each for each in reversed(actions) if each in (*_RETURNS, details.ASKED, labelling.DECIDED)), "")
    return audit.label(last) if last in _RETURNS else ""


def _are_on(context: RequestContext) -> bool:
    request = context["request"]
    if not hasattr(request, "answers_are_on"):
        request.answers_are_on = AnswerSettings.objects.filter(enabled=True).exists()
    return request.answers_are_on

"""What an administrator sets: the switch, the terms and the wording."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.answers import wording
from petitions.answers.models import AnswerSettings, Kind, Message, Template
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import Role

SETTINGS_CHANGED = audit.action("answers.settings_changed", _("Changed the settings of answers"))
TEMPLATE_CHANGED = audit.action("answers.template_changed", _("Changed the wording of a message"))
TEMPLATE_RESET = audit.action("answers.template_reset", _("Went back to the original wording of a message"))


@transaction.atomic
def save_settings(actor: Actor, config: AnswerSettings) -> None:
    """Switching on mails nothing about what happened before, or while answers were off."""
    actor.require(Role.ADMINISTRATOR)
    stored = AnswerSettings.objects.select_for_update().first()
    config.followed_until = stored.followed_until if stored and stored.enabled else timezone.now()
    audit.save(actor, SETTINGS_CHANGED, config)
    if not config.enabled:
        Message.objects.exclude(send_at=None).update(send_at=None)


@transaction.atomic
def save_template(actor: Actor, template: Template) -> None:
    actor.require(Role.ADMINISTRATOR)
    template.body = "\n".join(template.body.splitlines())
    wording.check(template)
    audit.save(actor, TEMPLATE_CHANGED, template)


@transaction.atomic
def reset_template(actor: Actor, kind: Kind) -> None:
    actor.require(Role.ADMINISTRATOR)
    if Template.objects.filter(kind=kind).delete()[0]:
        audit.record(actor, TEMPLATE_RESET, subject=str(kind.label))

"""Which version is live: a candidate that does no worse than the live one, or an administrator's choice."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from petitions.learning.models import Report
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor
from petitions.office.models import Role, User
from petitions.suggestions.models import ModelVersion, Serving
from petitions.suggestions.serving import serve

SERVED_ALONE = {"lstm": "LSTM", "mfmi": "MFMI"}
MAX_REASON = 1000

PROMOTED = audit.action("model.promoted", _("Put a model live"))
HELD_BACK = audit.action("model.held_back", _("Held a model back"))
OVERRULED = audit.action("model.overruled", _("Put live a model that was held back"))
ROLLED_BACK = audit.action("model.rolled_back", _("Went back to the previous model"))
MEMBER_CHOSEN = audit.action("model.member_chosen", _("Chose which network answers"))
SWITCHED_ON = audit.action("model.switched_on", _("Switched suggestions on"))
SWITCHED_OFF = audit.action("model.switched_off", _("Switched suggestions off"))
FILES_DELETED = audit.action("model.files_deleted", _("Deleted the files of an old model"))
SWITCHES = (PROMOTED, OVERRULED, ROLLED_BACK)


def promote_unless_worse(report: Report) -> None:
    """The end of a run, inside its transaction."""
    serving = Serving.lock()
    if serving.version_id != report.previous_id:
        report.objections = [{"rule": "switched"}]
    if report.objections:
        audit.record(SYSTEM, HELD_BACK, version=report.version_id)
    else:
        _switch(SYSTEM, PROMOTED, serving, report)


@transaction.atomic
def make_live(user: User, version: ModelVersion, reason: str = "") -> None:
    """Serve any version. One that was held back needs a reason."""
    user.require(Role.ADMINISTRATOR)
    serving, report = Serving.lock(), Report.objects.select_related("version").get(version=version)
    if serving.version_id == version.pk:
        return
    if report.version.files_deleted:
        raise Refusal(_("The files of this model have been deleted. Only its report is kept."))
    overruling = report.is_held_back
    if overruling:
        if not 0 < len(reason.strip()) <= MAX_REASON:
            raise Refusal(_("Give a reason, in up to %(limit)s characters.") % {"limit": MAX_REASON})
        report.overruled_by, report.overruled_because = user, reason.strip()
        report.save(update_fields=["overruled_by", "overruled_because"])
    _switch(user, OVERRULED if overruling else PROMOTED, serving, report)


def predecessor(serving: Serving) -> ModelVersion | None:
    """The version that was live when the present one was trained, unless its files have been deleted."""
    report = Report.objects.filter(version=serving.version, previous__files_deleted=None).only("previous").first()
    return report.previous if report else None


@transaction.atomic
def roll_back(user: User, live_id: int) -> None:
    """`live_id` is the version that the page showed as live, so that a double click goes back only once."""
    user.require(Role.ADMINISTRATOR)
    serving = Serving.lock()
    if serving.version_id != live_id:
        raise Refusal(_("The live model has changed since you opened this page."))
    if (previous := predecessor(serving)) is None:
        raise Refusal(_("There is no earlier model to go back to."))
    _switch(user, ROLLED_BACK, serving, previous.report)


@transaction.atomic
def choose_member(user: User, member: str) -> None:
    """Serve one network alone or, with no name, the blend."""
    user.require(Role.ADMINISTRATOR)
    serving = Serving.lock()
    if member and member not in members_of(serving.version):
        raise Refusal(_("The live model has no such network."))
    if member != serving.member:
        serve(serving.version, member=member, enabled=serving.enabled)
        audit.record(user, MEMBER_CHOSEN, member=member or "blend")


def members_of(version: ModelVersion | None) -> dict[str, str]:
    """Those that can be served alone, with their names for people."""
    members = Report.objects.filter(version=version).values_list("members", flat=True).first() or {}
    return {member: name for member, name in SERVED_ALONE.items() if member in members}


@transaction.atomic
def switch_suggestions(user: User, *, on: bool) -> None:
    user.require(Role.ADMINISTRATOR)
    serving = Serving.lock()
    if on != serving.enabled:
        serve(serving.version, member=serving.member, enabled=on)
        audit.record(user, SWITCHED_ON if on else SWITCHED_OFF)


def _switch(actor: Actor, action: str, serving: Serving, report: Report) -> None:
    member = serving.member if serving.member in report.members else ""
    serve(report.version, member=member, enabled=serving.enabled, trained_on=report.trained_on)
    audit.record(actor, action, version=report.version_id, previous=serving.version_id)

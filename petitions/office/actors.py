"""Who does something. Every use case and every read of petitions names its actor."""

from typing import TYPE_CHECKING

from django.core.exceptions import PermissionDenied
from django.db import models
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from petitions.office.models import Role, User


class Agent(models.TextChoices):
    """An actor with no account."""

    OPERATOR = "operator", _("Command line")  # whoever runs commands on the server
    SYSTEM = "system", _("System")  # Triagem's own tasks
    CITIZEN = "citizen", _("Citizen")

    def has_role(self, *roles: Role) -> bool:
        return self is not Agent.CITIZEN

    def require(self, *roles: Role) -> None:
        if not self.has_role(*roles):
            raise PermissionDenied


OPERATOR, SYSTEM, CITIZEN = Agent.OPERATOR, Agent.SYSTEM, Agent.CITIZEN

type Actor = User | Agent


def account_of(actor: Actor) -> User | None:
    """What a foreign key to the user stores for this actor."""
    return None if isinstance(actor, Agent) else actor

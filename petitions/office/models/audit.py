from typing import Any, NoReturn

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.office.actors import Agent
from petitions.office.models.users import User


class AppendOnlyQuerySet(models.QuerySet):
    def update(self, **fields: Any) -> NoReturn:
        raise TypeError(f"{self.model.__name__} is append-only")

    def delete(self) -> NoReturn:
        raise TypeError(f"{self.model.__name__} is append-only")


class AppendOnly(models.Model):
    """A row that can be added, and never changed or removed."""

    created = models.DateTimeField(default=timezone.now)

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        kwargs["force_insert"] = True
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(f"{type(self).__name__} is append-only")


class AuditEntry(AppendOnly):
    """Who read or changed what. It holds codes and numbers, never what anyone wrote."""

    user = models.ForeignKey(User, models.PROTECT, null=True)
    agent = models.CharField(max_length=10, choices=Agent, blank=True, default="", db_default="")
    action = models.CharField(max_length=50)
    # Not a foreign key: the trail outlives an undone import.
    petition_id = models.BigIntegerField(null=True, db_index=True)
    details = models.JSONField(default=dict)

    class Meta:
        indexes = [
            models.Index(fields=["created"], name="trail_by_date"),
            models.Index(fields=["action", "id"], name="trail_by_action"),
        ]

    @property
    def actor(self) -> str:
        return str(self.user or self.get_agent_display() or _("System or operator"))

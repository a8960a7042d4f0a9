from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from petitions.lib.compiled import compiled
from petitions.lib.names import find_place, name_key
from petitions.office.models.ordering import Folded


class Unit(models.Model):
    """A promotoria or desk of the office, or an outside body that petitions are handed to."""

    name = models.CharField(_("name"), max_length=200, unique=True)
    municipality = models.CharField(_("municipality"), max_length=100, blank=True)
    contact = models.CharField(_("address or phone"), max_length=300, blank=True)
    email = models.EmailField(
        _("e-mail address"),
        blank=True,
        db_default="",
        help_text=_("For an outside body: the only address to which Triagem sends it petitions."),
    )
    outside = models.BooleanField(
        _("outside body"),
        default=False,
        help_text=_("It has no staff here, so whoever sends it a petition records the delivery."),
    )
    active = models.BooleanField(_("active"), default=True)

    class Meta:
        ordering = [Folded("name")]

    def __str__(self) -> str:
        return self.name


class Municipality(models.Model):
    name = models.CharField(_("municipality"), max_length=100)
    key = models.CharField(max_length=200, unique=True, editable=False)
    comarca = models.CharField(_("comarca"), max_length=100)

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key = name_key(self.name)
        super().save(*args, **kwargs)

    @classmethod
    def named(cls, name: str) -> Municipality | None:
        if not name:
            return None
        return next(iter(_with_key(name_key(name))), None) or find_place(
            name, cls.objects.in_bulk(field_name="key")
        )


@compiled
def _with_key(key: str) -> models.QuerySet[Municipality]:
    return Municipality.objects.filter(key=key).order_by()

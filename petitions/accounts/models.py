from django.db import models
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Role, Unit


class GroupGrant(models.Model):
    """What the members of one of the identity provider's groups get: a role, a unit, or both."""

    group = models.CharField(
        _("group"), max_length=255, help_text=_("As the identity provider sends it, such as /promotores.")
    )
    role = models.CharField(_("role"), max_length=20, choices=Role, blank=True)
    unit = models.ForeignKey(Unit, models.CASCADE, verbose_name=_("unit"), null=True, blank=True)

    class Meta:
        ordering = ["group", "pk"]

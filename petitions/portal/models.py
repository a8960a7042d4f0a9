import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from petitions.lib.compiled import compiled
from petitions.office.models import Unit


def crest_path(portal: Portal, filename: str) -> str:
    return f"crests/{uuid.uuid4().hex}.png"


class Portal(models.Model):
    """The settings of the public form. There is one row, or none until an administrator first saves them."""

    is_on = models.BooleanField(_("take reports through the public form"), default=False)
    unit = models.ForeignKey(
        Unit, models.PROTECT, verbose_name=_("unit that receives them"), null=True, blank=True, related_name="+"
    )
    by_place = models.BooleanField(_("send each report to the unit of its place"), default=True)
    privacy_contact = models.CharField(_("data protection officer's contact"), max_length=200, blank=True)
    exit_url = models.URLField(_("where the quick exit leads"), default="https://www.google.com.br/")
    crest = models.FileField(upload_to=crest_path, blank=True, editable=False)

    def __str__(self) -> str:
        return str(_("Public form"))

    @classmethod
    def get(cls) -> Portal:
        return next(iter(_stored()), None) or cls(pk=1)


@compiled
def _stored() -> models.QuerySet[Portal]:
    return Portal.objects.select_related("unit")

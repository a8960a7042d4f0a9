from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Unit, User
from petitions.records.models.petition import Petition


class Exclusion(models.Model):
    """A petition is hidden from a member of staff. A released row stays, so that software respects it."""

    class Ground(models.TextChoices):
        NAMED = "named", _("Named in the petition")
        MARKED = "marked", _("Marked as a complaint about them")
        RECUSED = "recused", _("Recused themselves")

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="exclusions", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    ground = models.CharField(max_length=10, choices=Ground)
    origin = models.ForeignKey(Unit, models.PROTECT, related_name="+", db_index=False)  # where the petition was
    created = models.DateTimeField(default=timezone.now)
    released = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["petition", "user"], name="one_exclusion_each")]

    @property
    def restricts(self) -> bool:
        """Whether it makes the petition a complaint about staff, which a recusal does not."""
        return self.ground != self.Ground.RECUSED


class RestrictedRoute(models.Model):
    """Where complaints about staff go. There is at most one row."""

    unit = models.ForeignKey(
        Unit, models.PROTECT, verbose_name=_("unit for complaints about staff"), null=True, blank=True
    )

    def __str__(self) -> str:
        return str(_("Complaints about staff"))

    @classmethod
    def get(cls) -> RestrictedRoute:
        return cls.objects.select_related("unit").first() or cls(pk=1)


class CheckedName(models.Model):
    """The name under which the petitions then in triage were searched for a member of staff."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="checked_name")
    name = models.CharField(max_length=200)

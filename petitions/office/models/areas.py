from collections.abc import Iterable

from django.db import models
from django.utils.translation import gettext_lazy as _

from petitions.lib.compiled import compiled
from petitions.lib.errors import Refusal
from petitions.office.models.ordering import Folded


class AreaQuerySet(models.QuerySet["Area"]):
    def active(self) -> AreaQuerySet:
        return self.filter(retired=False)

    def always_secret(self) -> set[str]:
        """The codes of all secret areas, and of those merged into one."""
        return set(_secret_codes())

    def require_active(self, codes: Iterable[str | None]) -> None:
        """Call it under the configuration lock: an area may have been retired since a form listed it."""
        wanted = set(codes)
        if retired := next((area for area in _retired() if area.code in wanted), None):
            raise Refusal(_("The area %(area)s is no longer in use.") % {"area": retired})

    def successors(self) -> dict[str, Area]:
        """Each code's area today: itself, or the one it was merged into. Other retired codes are absent."""
        areas = self.in_bulk()
        current = {code: areas[area.merged_into_id or code] for code, area in areas.items()}
        return {code: area for code, area in current.items() if not area.retired}


class Area(models.Model):
    """An area of law. It is never deleted and its code never changes, so history stays as it was."""

    code = models.CharField(_("code"), primary_key=True, max_length=100)
    name = models.CharField(_("name"), max_length=100)
    description = models.TextField(_("description"), blank=True, max_length=1000)
    synonyms = models.TextField(
        _("other names"), blank=True, max_length=2000, help_text=_("One per line, as spreadsheets spell it.")
    )
    protected = models.BooleanField(
        _("protected"), default=False, help_text=_("A model that finds fewer of these does not go live.")
    )
    secret = models.BooleanField(
        _("always secret"), default=False, help_text=_("A petition filed under this area becomes secret.")
    )
    retired = models.BooleanField(default=False)
    # Always the end of a chain of merges.
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="merged")

    objects = AreaQuerySet.as_manager()

    class Meta:
        ordering = [Folded("name")]

    def __str__(self) -> str:
        return self.name


@compiled
def active_areas() -> models.QuerySet[Area]:
    return Area.objects.active()


@compiled
def area_with_code(code: str) -> models.QuerySet[Area]:
    return Area.objects.filter(code=code).order_by()


@compiled
def _retired() -> models.QuerySet[Area]:
    return Area.objects.filter(retired=True)


@compiled
def _secret_codes() -> models.QuerySet[Area, str]:
    secret = models.Q(secret=True) | models.Q(merged_into__secret=True)
    return Area.objects.filter(secret).order_by().values_list("code", flat=True)

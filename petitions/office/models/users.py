from datetime import date
from functools import cached_property

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import PermissionDenied
from django.db import connection, models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.lib.compiled import compiled
from petitions.office.models.ordering import Folded
from petitions.office.models.places import Unit


class Role(models.TextChoices):
    CLERK = "clerk", _("Clerk")
    AIDE = "aide", _("Aide")
    PROSECUTOR = "prosecutor", _("Prosecutor")
    MANAGER = "manager", _("Manager")
    ADMINISTRATOR = "administrator", _("Administrator")


class StaffManager(BaseUserManager["User"]):
    def people(self) -> models.QuerySet[User]:
        return self.filter(is_active=True, is_system=False)

    def present(self) -> models.QuerySet[User]:
        return self.people().exclude(absent_until__gte=timezone.localdate())

    def prosecutors(self) -> models.QuerySet[User]:
        return self.people().filter(is_prosecutor=True)

    def named(self, username: str) -> models.QuerySet[User]:
        return self.filter(username__iexact=username)


class User(AbstractBaseUser):
    """A member of staff. Leavers are deactivated, never deleted, so that their history stays."""

    username = models.CharField(
        _("username"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    name = models.CharField(_("name"), max_length=200)
    email = models.EmailField(_("e-mail"), blank=True)
    phone = models.CharField(_("phone"), max_length=30, blank=True)
    is_active = models.BooleanField(_("active"), default=True)
    is_system = models.BooleanField(
        _("system account"),
        default=False,
        help_text=_("For another system that uses the API. It has tokens, and nobody signs in to it."),
    )

    is_clerk = models.BooleanField(Role.CLERK.label, default=False)
    is_aide = models.BooleanField(Role.AIDE.label, default=False, db_default=False)
    is_prosecutor = models.BooleanField(Role.PROSECUTOR.label, default=False)
    is_manager = models.BooleanField(Role.MANAGER.label, default=False)
    is_administrator = models.BooleanField(Role.ADMINISTRATOR.label, default=False)
    units = models.ManyToManyField(Unit, verbose_name=_("units"), blank=True, related_name="members")

    absent_until = models.DateField(_("absent until"), null=True, blank=True)
    substitute = models.ForeignKey(
        "self", models.SET_NULL, verbose_name=_("substitute"), null=True, blank=True, related_name="covers"
    )

    objects = StaffManager()

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        ordering = [Folded("name")]

    def __str__(self) -> str:
        return self.name or self.username

    @property
    def roles(self) -> list[Role]:
        return [role for role in Role if getattr(self, f"is_{role}")]

    def has_role(self, *roles: Role) -> bool:
        """An aide may also do whatever a clerk may."""
        held = (getattr(self, f"is_{role}") or (role == Role.CLERK and self.is_aide) for role in roles)
        return self.is_active and any(held)

    def require(self, *roles: Role) -> None:
        if not self.has_role(*roles):
            raise PermissionDenied

    @property
    def uses_single_sign_on(self) -> bool:
        return self.socialaccount_set.exists()  # type: ignore[attr-defined]

    def is_absent_on(self, day: date) -> bool:
        return self.absent_until is not None and self.absent_until >= day

    def acting_on(self, day: date) -> User | None:
        """This prosecutor or, while they are away, the first along the chain of substitutes who is not."""
        person: User | None = self
        absent = set()
        while person and person not in absent and person.has_role(Role.PROSECUTOR) and not person.is_system:
            if not person.is_absent_on(day):
                return person
            absent.add(person)
            person = person.substitute
        return None

    @property
    def is_uncovered(self) -> bool:
        today = timezone.localdate()
        return self.has_role(Role.PROSECUTOR) and self.is_absent_on(today) and not self.acting_on(today)

    @cached_property
    def unit_ids(self) -> list[int]:
        """The person's own units, and those of the absent prosecutors whom they replace, even indirectly."""
        # In SQL because every request runs it, and the ORM takes three times as long to build it as to run it.
        with connection.cursor() as cursor:
            cursor.execute(
                "WITH RECURSIVE covered (id) AS (SELECT id FROM office_user WHERE id = %s UNION"
                " SELECT away.id FROM office_user away JOIN covered ON away.substitute_id = covered.id"
                " WHERE %s AND is_active AND is_prosecutor AND absent_until >= %s)"
                " SELECT DISTINCT unit_id FROM office_user_units JOIN covered ON covered.id = user_id",
                [self.pk, self.is_prosecutor and not self.is_system, timezone.localdate().isoformat()],
            )
            return sorted(unit_id for (unit_id,) in cursor.fetchall())

    @classmethod
    def prosecutors_of(cls, unit_id: int) -> list[User]:
        """Those responsible for a unit today: its prosecutors, or their substitutes while they are away."""
        acting = (person.acting_on(timezone.localdate()) for person in _prosecutors_in(unit_id))
        return [person for person in dict.fromkeys(acting) if person]


@compiled
def _prosecutors_in(unit_id: int) -> models.QuerySet[User]:
    return User.objects.prosecutors().filter(units=unit_id).select_related("substitute")

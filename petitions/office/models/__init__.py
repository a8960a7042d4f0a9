from petitions.office.models.areas import Area
from petitions.office.models.audit import AppendOnly, AuditEntry
from petitions.office.models.office import Office
from petitions.office.models.places import Municipality, Unit
from petitions.office.models.roster import Region, Shift
from petitions.office.models.users import Role, User

__all__ = ["AppendOnly", "Area", "AuditEntry", "Municipality", "Office", "Region", "Role", "Shift", "Unit", "User"]

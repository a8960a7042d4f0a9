"""What people were told had been done, kept in plain Python. It reads no database."""

from dataclasses import dataclass, field
from datetime import date


@dataclass
class Ledger:
    due: dict[int, date] = field(default_factory=dict)  # of every petition
    originals: dict[int, int] = field(default_factory=dict)  # of each part
    hidden: set[tuple[int, int]] = field(default_factory=set)  # a petition, and a user who is kept from it
    lifted: set[int] = field(default_factory=set)  # those whose secrecy a prosecutor has ever lifted
    words: set[str] = field(default_factory=set)  # one for each sentence that a citizen wrote
    withheld: set[str] = field(default_factory=set)  # surnames

    def ancestors(self, pk):
        return [original, *self.ancestors(original)] if (original := self.originals.get(pk)) else []

    def hide(self, pk, user):
        """A recusal or a mark covers the petitions that this one was split from or into."""
        parts = [part for part in self.originals if pk in self.ancestors(part)]
        self.hidden |= {(each, user.pk) for each in (pk, *self.ancestors(pk), *parts)}

    def add_part(self, part, original):
        self.originals[part], self.due[part] = original, self.due[original]
        self.hidden |= {(part, user) for pk, user in self.hidden if pk == original}

    def may_read(self, user, petition):
        if (petition.pk, user.pk) in self.hidden or not (user.is_clerk or user.is_aide or user.is_prosecutor):
            return False
        units = {petition.unit_id, petition.destination_id if petition.state == "forwarded" else None}
        in_unit = bool(units & set(user.unit_ids))
        return user.pk == petition.registered_by_id or (in_unit and (user.is_prosecutor or not petition.secret))
